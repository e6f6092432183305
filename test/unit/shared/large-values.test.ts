import fc from "fast-check";
import { expect, test } from "vitest";
import { MAX_FIELD_BYTES } from "../../../shared/limits.ts";
import { EventBody } from "../../../shared/schema/events.ts";
import { cutLargeFields, restoreFields } from "../../../shared/session/large-values.ts";

const long = fc
  .tuple(fc.constantFrom("a", "😀", "\u0000", "é\n"), fc.integer({ min: 0, max: 80_000 }))
  .map(([unit, times]) => unit.repeat(times));
const wide = fc
  .integer({ max: 9000, min: 0 })
  .map((count) => Array.from({ length: count }, (_, n) => [`key ${n}`, { n }]));
const large = fc.oneof(long, wide, wide.map(Object.fromEntries), fc.array(long, { maxLength: 3 }));

test("a cut event is small, is still valid, and is restored exactly", () => {
  fc.assert(
    fc.property(large, long, (input, output) => {
      const event = { type: "tool_call", turn_id: null, call_id: "c", input, output };
      const { event: cut, pieces } = cutLargeFields(event);
      for (const field of [JSON.stringify(cut.input), cut.output])
        expect(field.length).toBeLessThanOrEqual(6 * MAX_FIELD_BYTES);
      expect(EventBody.safeParse(cut).success).toBe(true);
      expect(pieces.every(({ text }) => text.isWellFormed())).toBe(true);
      const texts = (cut.blobs ?? []).map(({ blob_id }) =>
        pieces.flatMap((it) => (it.blob_id === blob_id ? it.text : [])).join(""),
      );
      expect(JSON.stringify(restoreFields(cut, texts)) === JSON.stringify(event)).toBe(true);
    }),
    { seed: 1, numRuns: 40 },
  );
});

test("a permission request with a huge diff keeps what names the call", () => {
  const diff = {
    type: "diff",
    oldText: "a".repeat(100_000),
    newText: "b".repeat(100_000),
    path: "/work/a.txt",
  };
  const tool_call = { call_id: "c", content: [diff], name: "Edit a.txt" };
  const { event } = cutLargeFields({
    type: "permission_asked",
    turn_id: null,
    permission_id: crypto.randomUUID(),
    tool_call,
    options: [],
  });
  expect(JSON.stringify(event).length).toBeLessThan(6000);
  expect(event).toMatchObject({
    tool_call: { call_id: "c", name: "Edit a.txt", content: [{ path: "/work/a.txt" }] },
    blobs: [{ path: "tool_call" }],
  });
});
