import { eventually } from "./eventually.ts";

export const isTurnEnd = (event) => ["turn_completed", "turn_failed"].includes(event.type);

export function textOf(events, turnId?) {
  const deltas = events.filter((it) => it.type === "delta" && (!turnId || it.turn_id === turnId));
  return deltas.map((it) => it.text).join("");
}

/** A prompt that makes the scripted agent take these steps. */
export const script = (...steps) => JSON.stringify(steps);

/** What the scripted agent's `count` step says. */
export const counted = (to, from = 0) =>
  Array.from({ length: to - from }, (_, n) => `${from + n} `).join("");

/** A session as a subscriber sees it, through the SDK. */
export class Follower {
  readonly events = [];
  readonly presence = [];
  readonly subscription;
  readonly client;
  readonly id;
  error = null;

  constructor(client, id, options = {}) {
    this.client = client;
    this.id = id;
    this.subscription = client.subscribe(id, {
      onEvents: (events) => this.events.push(...events),
      onPresence: (online) => this.presence.push(online),
      onError: (error) => {
        this.error = error;
      },
      ...options,
    });
  }

  all(type) {
    return this.events.filter((event) => event.type === type);
  }

  /** Waits for an event of this type with these fields. */
  sees(type, fields = {}, deadlineMs?) {
    const matches = (event) =>
      Object.entries(fields).every(([name, value]) => event[name] === value);
    return this.until(
      () => this.all(type).find(matches),
      `${type} ${JSON.stringify(fields)}`,
      deadlineMs,
    );
  }

  until(check, what = String(check), deadlineMs?) {
    const latest = () => this.events.slice(-15).map((event) => JSON.stringify(event).slice(0, 600));
    return eventually(check, () => `${what}. The last events:\n${latest().join("\n")}`, deadlineMs);
  }

  /** Sends a prompt, and returns its turn's id. */
  async send(text, more = {}) {
    return (await this.client.prompt(this.id, { text, ...more })).turn_id;
  }

  /** Waits for a turn to end. Returns its last event, with all that was said in it as `text`. */
  async ends(turnId, deadlineMs?) {
    const find = () => this.events.find((it) => isTurnEnd(it) && it.turn_id === turnId);
    const end = await this.until(find, `the end of turn ${turnId}`, deadlineMs);
    return { ...end, text: textOf(this.events, turnId) };
  }

  async turn(text, more = {}) {
    return this.ends(await this.send(text, more));
  }

  summary() {
    return this.client.get(this.id);
  }

  /** Waits for the summary to have these fields. */
  becomes(fields) {
    return this.until(async () => {
      const summary = await this.summary();
      return Object.entries(fields).every(([name, value]) => summary[name] === value) && summary;
    }, JSON.stringify(fields));
  }

  /** The whole transcript, read by pages. */
  async stored() {
    const events = [];
    for (let more = true; more; ) {
      const page = await this.client.events(this.id, { after: events.at(-1)?.index });
      events.push(...page.events);
      more = page.has_more;
    }
    return events;
  }
}
