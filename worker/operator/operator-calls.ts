import { AccessCalls } from "./access-calls.ts";
import { IndexCalls } from "./index-calls.ts";
import { LibraryCalls } from "./library-calls.ts";
import { MachineCalls } from "./machine-calls.ts";
import type { Operator } from "./operator.ts";
import { OriginCalls } from "./origin-calls.ts";
import { PairingCalls } from "./pairing-calls.ts";
import { PeopleCalls } from "./people-calls.ts";
import { PushCalls } from "./push-calls.ts";
import { ShellCalls } from "./shell-calls.ts";
import { WorktreeCalls } from "./worktree-calls.ts";

/** All that can be asked of an operator's object. */
export interface OperatorCalls
  extends Open<IndexCalls>,
    Open<AccessCalls>,
    Open<MachineCalls>,
    Open<PeopleCalls>,
    Open<PairingCalls>,
    Open<ShellCalls>,
    Open<WorktreeCalls>,
    Open<LibraryCalls>,
    Open<OriginCalls>,
    Open<PushCalls> {}

type Open<Calls> = Pick<Calls, keyof Calls>;

export function callsOn(operator: Operator): object[] {
  const groups = [
    IndexCalls,
    AccessCalls,
    MachineCalls,
    PeopleCalls,
    PairingCalls,
    ShellCalls,
    WorktreeCalls,
    LibraryCalls,
    OriginCalls,
    PushCalls,
  ];
  return groups.map((Calls) => new Calls(operator));
}
