import { LonglineError, onOffer } from "../../../shared/errors.ts";
import { MAX_PENDING_PERMISSIONS } from "../../../shared/limits.ts";
import type { BodyOf, Policy } from "../../../shared/schema/events.ts";
import type { PendingPermission } from "../../../shared/session/session-state.ts";
import type { Draft } from "./draft.ts";

/** The kinds of option a policy takes, best first. Neither ever allows for always. */
const POLICY_PICKS: Record<Exclude<Policy, "ask">, readonly string[]> = {
  allow_once: ["allow_once", "reject_once"],
  deny: ["reject_once", "reject_always"],
};

/** Records an agent's question, and answers it at once if no person is needed. */
export function recordQuestion(draft: Draft, asked: BodyOf<"permission_asked">): void {
  const { pending, turn } = draft.state;
  const isThis = (each: PendingPermission): boolean => each.permission_id === asked.permission_id;
  if (pending.some(isThis)) return;
  draft.add(asked);
  if (turn?.cancelling || asked.options.length === 0) withdrawPermissions(draft, isThis);
  else if (pending.length >= MAX_PENDING_PERMISSIONS) {
    withdrawPermissions(draft, isThis);
    const message = `A session is limited to ${MAX_PENDING_PERMISSIONS} unanswered requests.`;
    draft.warn("too_many_permissions", message);
  } else applyPolicy(draft);
}

/** Decides whatever is pending, unless the policy leaves that to a person. */
export function applyPolicy(draft: Draft): void {
  const { permissions, pending } = draft.state;
  if (permissions === "ask") return;
  for (const { permission_id, options } of pending) {
    const [picked] = POLICY_PICKS[permissions].flatMap((kind) =>
      options.filter((option) => option.kind === kind),
    );
    const option_id = picked?.option_id ?? null;
    draft.add({ type: "permission_decided", permission_id, option_id, by: "policy" });
    if (permissions === "allow_once" && picked?.kind !== "allow_once") {
      draft.warn("no_one_time_option", "The agent offered no way to allow this once. Refused.");
    }
  }
}

export function withdrawPermissions(
  draft: Draft,
  which: (pending: PendingPermission) => boolean,
): void {
  for (const { permission_id } of draft.state.pending.filter(which)) {
    draft.add({ type: "permission_decided", permission_id, option_id: null, by: "system" });
  }
}

/** A person's answer. `earlier` is the decision already made, if there is one. */
export function answer(
  draft: Draft,
  permission_id: string,
  option_id: string,
  earlier: BodyOf<"permission_decided"> | undefined,
): void {
  if (earlier?.option_id === option_id) return;
  if (earlier) {
    const how = earlier.option_id === null ? "cancelled" : `answered "${earlier.option_id}"`;
    const message = `This request was already ${how} by the ${earlier.by}.`;
    const { by, option_id } = earlier;
    throw new LonglineError("AlreadyDecided", message, { option_id, by });
  }
  const pending = draft.state.pending.find((each) => each.permission_id === permission_id);
  if (!pending) {
    throw new LonglineError("NotFound", `This session has no permission request ${permission_id}.`);
  }
  const offered = pending.options.map((option) => option.option_id);
  if (!offered.includes(option_id)) {
    const message = `option_id: "${option_id}" was not offered. ${onOffer(offered)}`;
    throw new LonglineError("InvalidRequest", message, { offered });
  }
  draft.add({ type: "permission_decided", permission_id, option_id, by: "operator" });
}
