import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { FrameParser } from "../../../runner/acp/frame-parser.ts";
import { parseJson } from "../../../shared/json.ts";

const chunk = (literal, more = "") =>
  `{"jsonrpc":"2.0","params":{"update":{"content":{"type":"text","text":${literal}}${more}}}}`;

test("any series of lines gives what parsing each alone would", () => {
  const literal = fc.oneof(
    fc.string({ unit: "binary" }).map((text) => JSON.stringify(text)),
    fc.constantFrom(
      ...["", '"', '"\\u0000"', ' "spaced" ', "7", "null", '["a"]', '"a" "b"', '"raw\ttab"'],
      ...['"a","text":"b"', '"a","type":"image"', '"a"},"other":{"text":"b"'],
    ),
  );
  const more = fc.constantFrom("", ',"messageId":"1"', ',"text":"\\u0000"', ',"__proto__":{"a":1}');
  const line = fc.oneof(
    { weight: 9, arbitrary: fc.tuple(literal, more).map((parts) => chunk(...parts)) },
    { weight: 1, arbitrary: fc.json({ maxDepth: 3 }) },
  );
  const sameAsAlone = (lines) => {
    const parser = new FrameParser();
    expect(lines.map((each) => parser.parse(each))).toEqual(lines.map(parseJson));
  };
  fc.assert(fc.property(fc.array(line, { minLength: 2, size: "medium" }), sameAsAlone), {
    seed: 1,
    numRuns: 300,
  });
});

test("of a frame that is like an earlier one, only the text is parsed", () => {
  const [parser, parse] = [new FrameParser(), vi.spyOn(JSON, "parse")];
  for (const text of ['"one"', '"two"']) parser.parse(chunk(text));
  const parsed = parse.mock.calls.flat();
  parse.mockRestore();
  expect(parsed).toEqual([chunk('"one"'), '"two"']);
});

test("frames that are never alike are seldom made into a mould", () => {
  const [parser, stringify] = [new FrameParser(), vi.spyOn(JSON, "stringify")];
  for (let n = 0; n < 320; n += 1) parser.parse(chunk('"text"', `,"_meta":{"n":${n}}`));
  const moulds = stringify.mock.calls.filter(([value]) => value.params).length;
  stringify.mockRestore();
  expect(moulds).toBe(10);
});
