import { LonglineError } from "../../shared/errors.ts";
import { MAX_PAGE_BYTES } from "../../shared/limits.ts";
import type { AnswerOf } from "../../shared/link/runner-link.ts";
import { Recap } from "./recap.ts";
import type { Session } from "./session.ts";
import { take } from "./transcript-log.ts";

/** Enough to tell what a conversation is about, for a few thousand tokens. */
const EXCERPT_LENGTH = 8000;

/** A title from the session's harness, which is shown the conversation's start and its latest part. */
export async function suggestTitle({
  state,
  transcript,
  operator,
  subject,
}: Session): Promise<string> {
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
  const { runner, harness, account } = state;
  const answer = await operator.ask(subject, runner, "suggest_title", {
    harness,
    account,
    conversation,
  });
  return (answer as AnswerOf<"suggest_title">).title;
}
