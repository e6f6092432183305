import { constants } from "node:fs";
import { writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type {
  RequestPermissionResponse,
  SessionUpdate,
  ToolCall,
  ToolCallContent,
} from "@agentclientprotocol/sdk";
import { shorten } from "../../shared/text.ts";
import { findings, listing, readmeExcerpt, readSmall, survey } from "./survey.ts";

const NOTE_FILE = "longline-demo.md";
const STEPS = ["Look around the workspace", "Say what is there", `Offer to write ${NOTE_FILE}`];
/** Slow enough to watch the text arrive, and to cancel it. */
const WORD_PAUSE_MS = 15;

export interface Stage {
  cwd: string;
  prompt: string;
  /** Counting this one. */
  turnNumber: number;
  signal: AbortSignal;
  show(update: SessionUpdate): Promise<void>;
  ask(toolCall: ToolCall): Promise<RequestPermissionResponse>;
}

/** One turn of the demo. It throws when the signal cancels it. */
export async function playTurn(stage: Stage): Promise<void> {
  const opening =
    stage.turnNumber === 1
      ? "I am Longline's demo agent. I have **no model**, so I cannot understand your prompt, but everything I do here is real."
      : `This is turn ${stage.turnNumber} of our session. I still have **no model**, so I will take the same steps.`;
  await say(stage, `${opening}\n\n`);
  await showPlan(stage, 0);
  const found = await survey(stage.cwd);
  await showRead(stage, `List ${basename(stage.cwd)}/`, stage.cwd, listing(found));
  const readme = await readmeExcerpt(stage.cwd, found);
  if (readme) await showRead(stage, `Read ${basename(readme.path)}`, readme.path, readme.text);
  await showPlan(stage, 1);
  await say(
    stage,
    `## What is here\n\n${findings(found)}\n\nI can save that as a note, if you allow it.\n\n`,
  );
  await showPlan(stage, 2);
  const quoted = shorten(stage.prompt, 500).replace(/^/gm, "> ");
  const written = await offerToWrite(
    stage,
    `# A note from the demo agent\n\nYou said:\n\n${quoted}\n\n${findings(found)}\n`,
  );
  await showPlan(stage, STEPS.length);
  const outcome = written
    ? `I wrote \`${NOTE_FILE}\`; delete it whenever you like.`
    : "I wrote nothing.";
  await say(
    stage,
    `${outcome} For real work, start a session with another harness, such as \`claude-code\`.\n`,
  );
}

async function say({ show, signal }: Stage, markdown: string): Promise<void> {
  for (const text of markdown.split(/(?<=\s)(?=\S)/)) {
    await show({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
    await sleep(WORD_PAUSE_MS, undefined, { signal });
  }
}

function showPlan({ show }: Stage, done: number): Promise<void> {
  const entries = STEPS.map((content, at) => ({
    content,
    priority: "medium" as const,
    status:
      at < done
        ? ("completed" as const)
        : at === done
          ? ("in_progress" as const)
          : ("pending" as const),
  }));
  return show({ sessionUpdate: "plan", entries });
}

function showRead({ show }: Stage, title: string, path: string, text: string): Promise<void> {
  return show({
    sessionUpdate: "tool_call",
    toolCallId: crypto.randomUUID(),
    title,
    kind: "read",
    status: "completed",
    locations: [{ path }],
    content: [{ type: "content", content: { type: "text", text } }],
  });
}

async function offerToWrite(stage: Stage, newText: string): Promise<boolean> {
  const path = join(stage.cwd, NOTE_FILE);
  const diff: ToolCallContent = { type: "diff", path, oldText: await readSmall(path), newText };
  const toolCallId = crypto.randomUUID();
  const call: ToolCall = {
    toolCallId,
    title: `Write ${NOTE_FILE}`,
    kind: "edit",
    status: "pending",
    locations: [{ path }],
    content: [diff],
  };
  await stage.show({ sessionUpdate: "tool_call", ...call });
  const { outcome } = await stage.ask(call);
  stage.signal.throwIfAborted();
  const allowed = outcome.outcome === "selected" && outcome.optionId === "allow";
  // The person approved this path, not wherever a link of that name may lead.
  const flag = constants.O_WRONLY | constants.O_CREAT | constants.O_TRUNC | constants.O_NOFOLLOW;
  if (allowed) await writeFile(path, newText, { flag });
  await stage.show({
    sessionUpdate: "tool_call_update",
    toolCallId,
    status: allowed ? "completed" : "failed",
  });
  return allowed;
}
