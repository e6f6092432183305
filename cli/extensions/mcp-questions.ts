import { createInterface } from "node:readline";
import { Writable } from "node:stream";
import { stderr } from "../output/terminal.ts";

/** One line from the person; null if they give up. What is `hidden` is not echoed. */
export async function askLine(question: string, hidden = false): Promise<string | null> {
  const nowhere = new Writable({ write: (_, __, done) => done() });
  const reader = createInterface({
    input: process.stdin,
    output: hidden ? nowhere : process.stderr,
    terminal: process.stdin.isTTY === true,
    prompt: question,
  });
  // Written only now, once the line reader has turned the terminal's echo off.
  if (hidden) stderr.write(question);
  reader.prompt();
  const { value } = await reader[Symbol.asyncIterator]().next();
  reader.close();
  stderr.endLine();
  return value ?? null;
}
