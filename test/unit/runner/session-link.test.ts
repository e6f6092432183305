import { expect, test } from "vitest";
import { SessionLink } from "../../../runner/spool/session-link.ts";

test("an order of a newer server is skipped, and a cancel in the same frame is not", () => {
  const [sent, taken] = [[], []];
  let server;
  const link = new SessionLink({
    spool: { backlog: 0, sealed: null },
    heartbeatMs: 60_000,
    dial(events) {
      server = events;
      return { send: (text) => sent.push(JSON.parse(text)), close: () => undefined };
    },
    keeper: { onOrders: (orders) => taken.push(...orders) },
  });
  const cancel = { type: "cancel", turn_id: crypto.randomUUID() };
  server.open();
  server.message(JSON.stringify({ type: "orders", orders: [{ type: "steer" }, cancel], head: 9 }));
  link.stop();
  expect(sent[0].capabilities).toContain("cancel");
  expect(taken).toEqual([cancel]);
});
