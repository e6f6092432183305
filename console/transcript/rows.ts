import type { Item, ItemOf, ToolCall } from "../../shared/client/index.ts";
import { isPending } from "../../shared/session/conversation.ts";
import { isFinished } from "../../shared/session/state-fold.ts";
import { callOf } from "../../shared/session/tool-outcome.ts";

/** Fewer calls than this are not grouped, since that would save no room. */
const MIN_GROUP_SIZE = 3;

export type Decision = NonNullable<ItemOf<"permission">["decision"]>;

export interface DecidedCall {
  call: ToolCall;
  decision: Decision | null;
}

export type Row = { key: string } & (
  | { kind: "item"; item: Item; decision: Decision | null; grouped: boolean }
  | { kind: "group"; calls: DecidedCall[] }
);

/**
 * The lines of the transcript. A run of tool calls becomes a group, whose members are rows
 * only while `isOpen` says so. A decision joins its call, and the oldest request that awaits
 * one comes last, alone, so that a newer one never slides under the pointer.
 */
export function rowsOf(items: readonly Item[], isOpen: (key: string) => boolean): Row[] {
  const permissions = items.filter((item) => item.kind === "permission");
  const asked = new Map(permissions.map((item) => [callOf(item), item]));
  const called = new Set(items.filter((item) => item.kind === "tool").map(callOf));

  function belongsInPlace(item: Item): boolean {
    if (isPending(item)) return false;
    if (item.kind === "tool") return asked.get(callOf(item))?.decision !== null;
    if (item.kind === "permission") return !called.has(callOf(item));
    if (item.kind === "answer" || item.kind === "thought") return item.text.trim() !== "";
    return true;
  }

  function decisionOn(item: Item): Decision | null {
    return (item.kind === "tool" && asked.get(callOf(item))?.decision) || null;
  }

  function rowOf(item: Item, grouped = false): Row {
    return { kind: "item", key: keyOf(item), item, decision: decisionOn(item), grouped };
  }

  const rows = runsOf(items.filter(belongsInPlace)).flatMap((run): Row[] => {
    const tools = run.filter((item) => item.kind === "tool");
    const [first] = tools;
    if (!first || tools.length < MIN_GROUP_SIZE) return run.map((item) => rowOf(item));
    const key = `group-${first.index}`;
    const shown = isOpen(key)
      ? run
      : run.filter((item) => item === items.at(-1) || isUnderWay(item));
    const calls = tools.map((item) => ({ call: item.call, decision: decisionOn(item) }));
    return [{ kind: "group", key, calls }, ...shown.map((item) => rowOf(item, true))];
  });
  const pending = items.find(isPending);
  return pending ? [...rows, rowOf(pending)] : rows;
}

export function keyOf(item: Item): string {
  return `${item.kind}-${item.index}`;
}

function isUnderWay(item: Item): boolean {
  return item.kind === "tool" && !isFinished(item.call.status);
}

/** Tool calls and the thoughts among them run together. Anything else is a run of one. */
function runsOf(items: readonly Item[]): Item[][] {
  const runs: Item[][] = [];
  for (const item of items) {
    const run = runs.at(-1);
    const continues =
      run?.[0]?.kind === "tool" && (item.kind === "tool" || item.kind === "thought");
    if (continues) run.push(item);
    else runs.push([item]);
  }
  return runs;
}
