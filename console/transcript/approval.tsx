import "./approval.css";
import { Hand } from "lucide-react";
import { type ReactNode, useCallback } from "react";
import type { EventOf, PermissionOption } from "../../shared/client/index.ts";
import { client } from "../app/client.ts";
import { Output } from "../content/output.tsx";
import { useScope, useSession } from "../session/session-scope.ts";
import { useAgentName } from "../sessions/names.ts";
import { Button } from "../ui/button.tsx";
import { Failure } from "../ui/failure.tsx";
import { useLoaded } from "../ui/use-loaded.ts";
import { useTask } from "../ui/use-task.ts";
import { ToolRequest } from "./tool-detail.tsx";
import { besidesCommand, changesOf, commandOf } from "./tool-facts.ts";
import { Headline } from "./tool-step.tsx";

const WISHES = new Map<string | undefined, string>([
  ["execute", "wants to run a command"],
  ["edit", "wants to make an edit"],
  ["delete", "wants to delete something"],
  ["read", "wants to read something"],
  ["fetch", "wants to use the network"],
]);

/** A request that awaits an answer. It cannot be allowed until all of it is on show. */
export function Approval({ asked }: { asked: EventOf<"permission_asked"> }): ReactNode {
  const { id } = useScope().session;
  const agent = useAgentName(useSession((view) => view.summary));
  const whole = useLoaded(useCallback(() => client.whole(id, asked), [id, asked]));
  const answer = useTask();
  const { tool_call: call, options } = whole.value ?? asked;
  const partial = whole.value === null && asked.blobs !== undefined;
  const command = commandOf(call);
  const reason = command === null ? null : besidesCommand(call).reason;
  const speaksForItself = command !== null || changesOf(call).length > 0;

  // The usual two get the same words whatever the agent. Any other keeps the agent's own.
  const allow = soleOfKind(options, "allow_once");
  const deny = soleOfKind(options, "reject_once");
  const others = options.filter((option) => option !== allow && option !== deny);

  function button(option: PermissionOption, label: string): ReactNode {
    return (
      <Button
        key={option.option_id}
        variant={option === allow ? "primary" : "outline"}
        title={option.name}
        disabled={answer.busy || (partial && option.kind.startsWith("allow"))}
        // The second click of a double click could land on the request that came next.
        onClick={({ detail }) =>
          detail < 2 && answer.run(() => client.answer(id, asked.permission_id, option.option_id))
        }
      >
        {label}
      </Button>
    );
  }

  return (
    <fieldset className="approval stack" aria-label="Approval needed">
      <h2 className="row">
        <Hand /> {agent} {WISHES.get(call.kind) ?? "asks for permission"}
      </h2>
      {!speaksForItself && (
        <p>
          <Headline call={call} />
        </p>
      )}
      <ToolRequest call={call} />
      {call.output && call.output !== reason && <Output title="Details" text={call.output} wrap />}
      <Failure of={whole} />
      <Failure of={answer} />
      <div className="approval-answers">
        {deny && button(deny, "Deny")}
        <div className="approval-others">{others.map((option) => button(option, option.name))}</div>
        {allow && button(allow, "Allow")}
      </div>
    </fieldset>
  );
}

function soleOfKind(options: PermissionOption[], kind: string): PermissionOption | undefined {
  const [first, second] = options.filter((option) => option.kind === kind);
  return second ? undefined : first;
}
