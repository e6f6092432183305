import { Stack } from "../../test/support/stack.ts";
import { promptFor } from "./agent.ts";

/** Longline's whole path: agent, keeper, spool, workerd, and subscribers on the SDK. */
export class Longline {
  readonly name = "Longline";
  readonly stack;

  static async start() {
    return new Longline(await Stack.start());
  }

  constructor(stack) {
    this.stack = stack;
  }

  async open() {
    const { client } = this.stack;
    const { session_id: id } = await client.create({ harness: "scripted" });
    await client.resume(id);
    const subscriptions = [];
    return {
      id,
      follow: (tally) =>
        new Promise((onCaughtUp, onError) => {
          const onEvents = (events) => tally.takeEvents(events);
          subscriptions.push(client.subscribe(id, { onEvents, onCaughtUp, onError }));
        }),
      prompt: (step) => client.prompt(id, { text: promptFor(step) }),
      close() {
        for (const subscription of subscriptions) subscription.close();
        return client.close(id);
      },
    };
  }

  stop() {
    return this.stack.stop();
  }
}
