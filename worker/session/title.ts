import { LonglineError } from "../../shared/errors.ts";
import { MAX_PAGE_BYTES } from "../../shared/limits.ts";
import { Recap } from "./copy/recap.ts";
import type { History } from "./storage/history.ts";
import { take } from "./storage/transcript-log.ts";

/** Enough to tell what a conversation is about, for a few thousand tokens. */
const EXCERPT_LENGTH = 8000;

/** What a harness is shown to make a title from: the conversation's start and its latest part. */
export function titleSource({ state, transcript }: History): string {
  const bounds = { events: Number.POSITIVE_INFINITY, length: MAX_PAGE_BYTES };
  const start = take(transcript.log.after(-1), bounds).lines;
  const left = state.head + 1 - start.length;
  const end = take(transcript.log.before(state.head + 1), {
    ...bounds,
    events: left,
  }).lines.reverse();
  const recap = new Recap(EXCERPT_LENGTH);
  for (const line of [...start, ...end]) recap.add(JSON.parse(line));
  const { text: conversation } = recap;
  if (conversation === "") {
    throw new LonglineError(
      "Conflict",
      "Nothing has been said yet that a title could be made from.",
    );
  }
  return conversation;
}
