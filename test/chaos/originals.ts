import { randomBytes } from "node:crypto";
import { appendFileSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { KIB } from "../../shared/limits.ts";
import { script } from "../support/follower.ts";
import { Repository } from "../support/repository.ts";
import { LIBRARY_HARNESS } from "./rig.ts";

const TURNS = 20;
/** Enough that a checkout takes long enough to be cut short. */
const REPOSITORY_FILES = 300;

/** What the operations copy. It is made before the first fault. Each is stored in several writes. */
export class Originals {
  readonly answers = Array.from({ length: TURNS }, (_, turn) => `Answer ${turn}. `);
  readonly files = Array.from({ length: REPOSITORY_FILES }, (_, at) => `file-${at}.txt`);
  readonly attachment = randomBytes(1200 * KIB);
  repository = null;
  /** A session with those answers, and its ZIP export. */
  sessionId = null;
  zip = null;
  #rig = null;

  static async make(rig) {
    const originals = new Originals();
    await originals.#make(rig);
    return originals;
  }

  /** Gives the agent a conversation with those answers, as if from its own program. Returns its id. */
  newConversation() {
    const sessionId = crypto.randomUUID();
    const params = { prompt: [{ type: "text", text: "Go on." }] };
    const entries = this.answers.flatMap((said) => [
      { method: "session/prompt", params },
      { said },
    ]);
    const lines = entries.map((entry) => `${JSON.stringify({ sessionId, ...entry })}\n`);
    appendFileSync(this.#rig.recordOf(LIBRARY_HARNESS), lines.join(""));
    return sessionId;
  }

  async #make(rig) {
    this.#rig = rig;
    const { stack } = rig;
    const contents = Object.fromEntries(this.files.map((name) => [name, name]));
    this.repository = Repository.create(stack.workspace, contents);
    const session = await stack.session({
      harness: LIBRARY_HARNESS,
      workdir: this.repository.path,
    });
    for (const [turn, say] of this.answers.entries()) {
      const output = turn % 5 === 0 ? [{ bigOutput: { id: `${turn}`, bytes: 300 * KIB } }] : [];
      await session.turn(script(...output, { say }));
    }
    session.subscription.close();
    await stack.client.close(session.id);
    this.sessionId = session.id;
    this.zip = await buffer(await stack.client.library.export(session.id, "zip"));
  }
}
