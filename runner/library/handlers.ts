import type { LIBRARY_QUESTIONS } from "../../shared/schema/library.ts";
import type { Handlers } from "../../shared/schema/question.ts";
import type { Machine } from "../config/machine.ts";
import { forkAgentSession, listAgentSessions } from "./agent-sessions.ts";
import { suggestTitle } from "./title.ts";

/** Well within the server's wait, which also covers stopping the agent. */
const deadlineMs = 90_000;

export function libraryHandlers(machine: Machine): Handlers<typeof LIBRARY_QUESTIONS> {
  const { roots } = machine;
  return {
    agent_sessions: ({ workdir, cursor, ...agent }) =>
      listAgentSessions(machine, { ...agent, cwd: roots.resolve(workdir), deadlineMs }, cursor),
    fork_agent_session: ({ workdir, ref, ...agent }) =>
      forkAgentSession(machine, { ...agent, cwd: roots.resolve(workdir), deadlineMs }, ref),
    suggest_title: ({ conversation, ...agent }) =>
      suggestTitle(machine, { ...agent, deadlineMs }, conversation),
  };
}
