import { LonglineError } from "../../../shared/errors.ts";
import { MAX_PENDING_PERMISSIONS } from "../../../shared/limits.ts";
import type {
  AnswerEvent,
  PendingRequest,
  RequestEvent,
} from "../../../shared/session/requests.ts";
import { requestIdOf, withdrawalOf } from "../../../shared/session/requests.ts";
import type { Draft } from "./draft.ts";
import { applyPolicy, requireOfferedOption, requireSameDecision } from "./permissions.ts";

/** Records a request, and answers it at once if no person is needed. */
export function openRequest(draft: Draft, asked: RequestEvent): void {
  const { pending, turn } = draft.state;
  const isThis = ({ id }: PendingRequest): boolean => id === requestIdOf(asked);
  if (pending.some(isThis)) return;
  draft.add(asked);
  if (turn?.cancelling) withdrawRequests(draft, isThis);
  else if (pending.length >= MAX_PENDING_PERMISSIONS) {
    withdrawRequests(draft, isThis);
    const message = `A session is limited to ${MAX_PENDING_PERMISSIONS} unanswered requests.`;
    draft.warn("too_many_permissions", message);
  } else applyPolicy(draft);
}

export function withdrawRequests(draft: Draft, which: (request: PendingRequest) => boolean): void {
  for (const request of draft.state.pending.filter(which)) draft.add(withdrawalOf(request));
}

/** A person's answer. The first wins: `earlier` is the one that is stored already, if any. */
export function answerRequest(
  draft: Draft,
  answer: AnswerEvent,
  earlier: AnswerEvent | undefined,
): void {
  if (earlier) {
    requireSameDecision(answer, earlier);
    return;
  }
  const id = requestIdOf(answer);
  const request = draft.state.pending.find((each) => each.id === id);
  if (!request)
    throw new LonglineError("NotFound", `This session has no permission request ${id}.`);
  requireOfferedOption(request, answer);
  draft.add(answer);
}
