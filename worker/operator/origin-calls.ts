import { LonglineError } from "../../shared/errors.ts";
import type { ActivityEntry } from "../../shared/schema/activity.ts";
import type {
  AgentSession,
  AgentSessionPage,
  AgentSessionQuery,
  ForkSession,
  ImportSession,
  Manifest,
  RestoreSession,
} from "../../shared/schema/library.ts";
import type { CreateSession, Summary } from "../../shared/schema/session.ts";
import { asksIn } from "../../shared/session/choices.ts";
import { log } from "../platform/log.ts";
import type { ForkPoint } from "../session/copy/fork.ts";
import type { IndexEntry } from "../session/index-sync.ts";
import type { Actor } from "./activity-log.ts";
import type { Operator } from "./operator.ts";
import { type Placement, place, unplace } from "./placement.ts";

/** The ways in which a session begins with a history: fork, restore and import. A `subject` given here is verified. */
export class OriginCalls {
  readonly #operator: Operator;

  constructor(operator: Operator) {
    this.#operator = operator;
  }

  async forkSession(
    subject: string,
    source: string,
    request: ForkSession,
    mayApprove: boolean,
    by: Actor,
  ): Promise<Summary> {
    const operator = this.#operator.establish(subject);
    const point = await operator.session(source).forkPoint(request);
    const session_id = crypto.randomUUID();
    const placement = await place(
      operator,
      this.#inherit(point, request, mayApprove),
      mayApprove,
      session_id,
    );
    try {
      const acp_session_ref = await this.#agentFork(point, placement);
      const boundary = { session_id, ...placement, by: "fork", source, acp_session_ref } as const;
      const entry = await operator.session(session_id).becomeFork(subject, boundary, point.cut);
      return await this.listCopy(subject, entry, "forked", by);
    } catch (error) {
      await unplace(operator, placement, session_id);
      throw error;
    }
  }

  /** An export's own agent and directory where this server has them, and otherwise the defaults. */
  async placeRestored(
    subject: string,
    sessionId: string,
    wanted: RestoreSession,
    was: Manifest["session"],
  ): Promise<Placement> {
    const operator = this.#operator.establish(subject);
    const { harness, workdir } = was;
    for (const kept of [{ harness, workdir }, { harness }, { workdir }]) {
      try {
        return await place(operator, { ...kept, ...given(wanted) }, false, sessionId);
      } catch (error) {
        if (!(error instanceof LonglineError)) throw error;
      }
    }
    return place(operator, given(wanted), false, sessionId);
  }

  async listCopy(
    subject: string,
    entry: IndexEntry,
    action: ActivityEntry["action"],
    by: Actor,
  ): Promise<Summary> {
    const operator = this.#operator.establish(subject);
    const { session_id } = entry.summary;
    operator.enlist(entry);
    operator.activity.note(action, session_id, by);
    await operator.session(session_id).announce();
    return entry.summary;
  }

  /** Says which of an agent's own conversations are sessions already. */
  withSessions(
    runner: string,
    { harness }: AgentSessionQuery,
    page: Omit<AgentSessionPage, "items"> & { items: AgentSession[] },
  ): AgentSessionPage {
    const { index } = this.#operator;
    const items = page.items.map((item) => ({
      ...item,
      session_id: index.holding(runner, harness, item.acp_session_ref),
    }));
    return { ...page, items };
  }

  /** Makes the session. Its agent replays the history when it first starts. */
  async beginImport(
    subject: string,
    request: ImportSession,
    mayApprove: boolean,
    by: Actor,
  ): Promise<string> {
    const operator = this.#operator.establish(subject);
    const { acp_session_ref: imported_ref, ...rest } = request;
    const session_id = crypto.randomUUID();
    const placement = await place(operator, rest, mayApprove, session_id);
    const session = operator.session(session_id);
    const entry = await session.create(subject, {
      type: "session_created",
      session_id,
      ...placement,
      imported_ref,
    });
    // Asked with nothing awaited before the listing, so that of two at once only one passes.
    const holder = operator.index.holding(placement.runner, placement.harness, imported_ref);
    if (holder !== null) {
      await session.erase();
      const message = `That conversation is in Longline already, as session ${holder}.`;
      throw new LonglineError("Conflict", message, { session_id: holder });
    }
    operator.enlist(entry);
    operator.activity.note("imported", session_id, by);
    return session_id;
  }

  /** A fork is like its source in whatever is not asked for, and that the caller could have chosen. */
  #inherit(
    { summary, choices, title }: ForkPoint,
    request: ForkSession,
    mayApprove: boolean,
  ): CreateSession {
    const { turn_index, turn_id, ...asked } = request;
    const { harness, account, runner, workdir, permissions } = summary;
    const sameMachine =
      this.#operator.runners.isActive(runner) && this.#names(asked.runner, runner);
    const sameAgent = (asked.harness ?? harness) === harness;
    const { mode, ...others } = choices;
    const keepsMode =
      mode !== undefined && (asksIn(harness, mode) || (mayApprove && !asked.permissions));
    return {
      harness,
      title,
      permissions: permissions === "allow_once" && !mayApprove ? "ask" : permissions,
      ...(sameMachine && { runner, workdir }),
      ...(sameMachine && sameAgent && { account, config: keepsMode ? choices : others }),
      ...given(asked),
    };
  }

  #names(asked: string | null | undefined, runner: string): boolean {
    if (!asked || asked === runner) return true;
    return this.#operator.runners.all().some(({ id, name }) => id === runner && name === asked);
  }

  /**
   * The agent's own fork, where it has one that holds the same turns. It is made now, not at the
   * fork's first start, since by then the source may have gone on.
   */
  async #agentFork(
    { summary, agent_ref: ref }: ForkPoint,
    placement: Placement,
  ): Promise<string | null> {
    const fits = (["harness", "account", "runner", "workdir"] as const).every(
      (it) => placement[it] === summary[it],
    );
    if (ref === null || !fits) return null;
    const { session_id, harness, account, runner, workdir, turns } = summary;
    try {
      const forked = await this.#operator.sockets.ask(runner, "fork_agent_session", {
        harness,
        account,
        workdir,
        ref,
      });
      const now = await this.#operator.session(session_id).summary();
      return now.turns === turns ? forked.ref : null;
    } catch (error) {
      if (!(error instanceof LonglineError)) throw error;
      log("info", "agent_fork_unavailable", { session_id, reason: error.type });
      return null;
    }
  }
}

/** Without the fields that are null or absent, so that it can be spread over defaults. */
function given<Fields extends object>(fields: Fields): Partial<Fields> {
  return Object.fromEntries(
    Object.entries(fields).filter(([, value]) => value !== null && value !== undefined),
  ) as Partial<Fields>;
}
