import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { LonglineError } from "../../runner/node-client.ts";
import { SetupError } from "../../runner/system/files.ts";
import { plain, stderr, stdout } from "../output/terminal.ts";
import { type PlaceFlags, remote } from "./mcp-target.ts";
import { printTakesEffect } from "./mcp-text.ts";

const POLL_MS = 1000;

/** Prints a link, and waits until it has been followed, or the address at its end is pasted. */
export async function login(
  name: string,
  flags: PlaceFlags & { redirectUri?: string },
): Promise<void> {
  const { mcp, runner, place } = await remote(flags);
  const link = await mcp.beginSignIn(runner, name, { ...place, redirect_uri: flags.redirectUri });
  const before = (await mcp.get(runner, name, place)).auth;
  const interrupted = new Promise((resolve) => process.once("SIGINT", resolve));
  stdout.line(`Open this link, on any device:\n\n  ${plain(link.url)}\n`);
  stdout.line("If it ends at a page that does not load, paste that page's address here.");

  const followed = async (): Promise<void> => {
    for (;;) {
      await sleep(POLL_MS);
      const { auth } = await mcp.get(runner, name, place);
      if (auth.pending) continue;
      if (auth.status === "authorized" && auth.checked_at !== before.checked_at) return;
      throw new SetupError("The sign-in was refused or cancelled, or its link expired.");
    }
  };
  const pasted = async (): Promise<unknown> => {
    for await (const line of createInterface({ input: process.stdin })) {
      try {
        if (line.trim() !== "") return await mcp.completeSignIn(line);
      } catch (error) {
        // A mistyped address does not use up the link, so the person can try again.
        if (!(error instanceof LonglineError) || error.status >= 500) throw error;
        stderr.line(plain(error.message));
      }
    }
    return new Promise(() => undefined);
  };
  const cancelled = async (): Promise<never> => {
    await interrupted;
    await mcp.cancelSignIn(runner, name, place);
    throw new SetupError("Cancelled. The link no longer works.");
  };
  await Promise.race([followed(), pasted(), cancelled()]);
  printTakesEffect(`Signed in to ${name}.`);
}
