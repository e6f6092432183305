import { LINK_PROTOCOL } from "../../../shared/link/runner-link.ts";
import { digestOf, mintToken, readClaims } from "../../../shared/tokens.ts";
import { eventually } from "../../support/eventually.ts";
import { call, dial, ok } from "./api.ts";

export const harness = (name, more = {}) => ({
  name,
  launch: `${name} --acp`,
  installed: true,
  install_hint: null,
  accounts: [],
  ...more,
});

export const OPTIONS = [
  { option_id: "always", name: "Always", kind: "allow_always" },
  { option_id: "once", name: "Once", kind: "allow_once" },
  { option_id: "no", name: "No", kind: "reject_once" },
];

export function option(id, current_value, values) {
  const options = values.map((value) => ({ value, name: value, description: null }));
  return { id, name: id, description: null, category: id, current_value, options };
}

/** In `answers`, for a call that the test answers itself, or never. */
export const SILENCE = Symbol();

/** A runner that the test speaks for, frame by frame. */
export class Machine {
  report = {
    name: "laptop",
    version: "0",
    roots: ["/work"],
    allow: [],
    harnesses: [harness("scripted"), harness("claude-code"), harness("pi")],
  };
  answers = { report: () => this.report, workdir: ({ path }) => ({ path: path ?? "/work" }) };
  /** How its operator makes requests. */
  as = {};
  /** Without any, it is a released runner. */
  capabilities;

  static async start({ as = {}, capabilities, ...report } = {}) {
    const machine = new Machine();
    Object.assign(machine.report, report);
    Object.assign(
      machine,
      { as, capabilities },
      await ok("POST", "/runners", { name: machine.report.name }, as),
    );
    await machine.connect();
    return machine;
  }

  /** As a real runner does, it drops any socket that it had. */
  async connect() {
    this.peer?.close();
    const peer = await dial(`/link/runner?protocol=${LINK_PROTOCOL}`, { token: this.token });
    peer.onFrame = ({ type, id, question, input }) => {
      if (type !== "ask") return;
      const error = {
        error_type: "Forbidden",
        message: `This machine does not answer ${question}.`,
      };
      if (this.answers[question] === SILENCE) return;
      if (this.answers[question])
        peer.send({ type: "answer", id, value: this.answers[question](input) });
      else peer.send({ type: "refusal", id, error });
    };
    peer.send({
      type: "hello",
      report: this.report,
      heartbeat_ms: 600_000,
      capabilities: this.capabilities,
    });
    await peer.gets("welcome");
    this.peer = peer;
  }

  async disconnect() {
    this.peer.close();
    const me = async () =>
      (await ok("GET", "", undefined, this.as)).runners.find(({ id }) => id === this.id);
    await eventually(async () => !(await me()).online);
  }

  async session(body = {}) {
    const { session_id } = await ok("POST", "/sessions", { harness: "scripted", ...body }, this.as);
    return new Session(this, session_id);
  }

  /** A session whose agent is up and has been given one turn. */
  async working(body = {}, opened = {}) {
    const session = await this.session(body);
    const turn_id = await session.prompt("first");
    const keeper = await session.keeper();
    await keeper.open(opened);
    await keeper.order("prompt");
    await keeper.report({ type: "turn_started", turn_id, prompt: "first" });
    return { session, keeper, turn_id };
  }

  /** A session whose agent is up and has finished one turn. */
  async idle(body = {}, opened = {}) {
    const found = await this.working(body, opened);
    await found.keeper.report({ type: "delta", turn_id: found.turn_id, text: "hi" });
    await found.keeper.complete(found.turn_id);
    return found;
  }
}

export class Session {
  constructor(machine, id) {
    Object.assign(this, { machine, id, path: `/sessions/${id}` });
  }

  call(method, path = "", body?, options = this.machine.as) {
    return call(method, this.path + path, body, options);
  }

  ok(method, path = "", body?) {
    return ok(method, this.path + path, body, this.machine.as);
  }

  async prompt(text, more = {}) {
    return (await this.ok("POST", "/turns", { text, ...more })).turn_id;
  }

  summary() {
    return this.ok("GET");
  }

  /** The stored events; with types, only those. */
  async events(...types) {
    const { events } = await this.ok("GET", "/events?limit=10000");
    return events.filter(({ type }) => types.length === 0 || types.includes(type));
  }

  async subscribe(query = "") {
    const peer = await dial(`${this.path}/events${query}`, this.machine.as);
    await peer.gets("presence");
    return peer;
  }

  /** Takes the runner's order to start this epoch, claims it and dials as its keeper. */
  async keeper(epoch = 1) {
    const { peer, id: runner, token: runnerToken } = this.machine;
    await peer.gets("start", ({ order }) => order.session_id === this.id && order.epoch === epoch);
    const { subject } = readClaims("runner", runnerToken);
    const token = mintToken("keeper", { subject, runner, session: this.id });
    peer.send({ type: "claim", session_id: this.id, epoch, digest: await digestOf(token) });
    await peer.gets("claimed", (frame) => frame.session_id === this.id && frame.epoch === epoch);
    const keeper = new Keeper(token);
    await keeper.connect();
    return keeper;
  }
}

/** A keeper that the test speaks for. */
export class Keeper {
  seq = 0;
  setup = null;

  constructor(token) {
    this.token = token;
  }

  dial(protocol = LINK_PROTOCOL) {
    return dial(`/link/keeper?protocol=${protocol}`, { token: this.token });
  }

  async connect(hello = {}) {
    this.peer = await this.dial();
    const needs_setup = this.setup === null;
    this.peer.send({
      type: "hello",
      after: -1,
      needs_setup,
      heartbeat_ms: 600_000,
      salvage: false,
      ...hello,
    });
    const { setup } = await this.peer.gets("welcome");
    this.setup ??= setup;
    await this.peer.gets("orders");
  }

  get orders() {
    return this.peer.all("orders").flatMap((frame) => frame.orders);
  }

  order(type, fields = {}) {
    const matches = (order) =>
      Object.entries({ type, ...fields }).every(([key, value]) => order[key] === value);
    return this.peer.until(() => this.orders.find(matches));
  }

  /** Sends a batch, and returns its acknowledgement or its refusal. */
  batch(seq, entries) {
    const seen = this.peer.frames.length;
    this.peer.send({ type: "batch", seq, entries });
    return this.peer.until(() =>
      this.peer.frames.slice(seen).find(({ type }) => ["ack", "error"].includes(type)),
    );
  }

  report(...entries) {
    this.seq += 1;
    return this.batch(this.seq, entries);
  }

  open({ options = [], commands = [], ...opened } = {}) {
    return this.report(
      { type: "config_options", options },
      {
        type: "available_commands",
        commands: commands.map((name) => ({ name, description: "", hint: null })),
      },
      {
        type: "session_opened",
        acp_session_ref: "ref",
        load_session: true,
        resumed: false,
        ...opened,
      },
    );
  }

  async ask(turn_id, options = OPTIONS) {
    const permission_id = crypto.randomUUID();
    await this.report({
      type: "permission_asked",
      turn_id,
      permission_id,
      tool_call: { call_id: "call" },
      options,
    });
    return permission_id;
  }

  complete(turn_id, stop_reason = "end_turn") {
    return this.report({ type: "turn_completed", turn_id, stop_reason });
  }

  exit(cause = "harness_failed", message = "The agent exited with code 1.") {
    return this.report({ type: "exit", cause, message });
  }
}
