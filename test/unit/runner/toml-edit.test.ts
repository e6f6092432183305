import fc from "fast-check";
import { expect, test } from "vitest";
import { readToml } from "../../../runner/config/config.ts";
import { editToml } from "../../../runner/config/toml-edit.ts";

const edit = (text, key, value) => editToml(text, { section: "limits", key, value });

test.each([
  ["an empty file", "", "[limits]\na = 1\n"],
  ["a file of comments", "# mine", "# mine\n\n[limits]\na = 1\n"],
  ["a value", "[limits]\n  a   =  0x1F  # why\n", "[limits]\n  a   =  1  # why\n"],
  ["a quoted key", "['limits']\n\"a\" = 2_000", "['limits']\n\"a\" = 1"],
  ["the same value, spelled otherwise", "limits.a = +1.0", "limits.a = +1.0"],
  [
    "a table that another follows",
    "[limits] # here\n\n  # b\n  b = 2\n\n# about x\n[x]\n",
    "[limits] # here\n\n  # b\n  b = 2\n  a = 1\n\n# about x\n[x]\n",
  ],
  ["dotted keys", "limits.b = 2 # b\n[x]\n", "limits.b = 2 # b\nlimits.a = 1\n[x]\n"],
  ["an inline table", "limits = { b = 2 } # b\n", "limits = { a = 1, b = 2 } # b\n"],
  ["an empty inline table", "limits = {}\n", "limits = { a = 1 }\n"],
  ["a mark and CRLF", "\uFEFF[limits]\r\nb = 2\r\n", "\uFEFF[limits]\r\nb = 2\r\na = 1\r\n"],
  [
    "a file that only seems to have the key",
    "# a = 5\ns = '''\n[limits]\na = 5\n'''\n[x]\na = 5\n",
    "# a = 5\ns = '''\n[limits]\na = 5\n'''\n[x]\na = 5\n\n[limits]\na = 1\n",
  ],
])("setting a key changes nothing else in %s", (_, before, after) => {
  expect(edit(before, "a", 1)).toBe(after);
});

test.each([
  ["[limits]\n# about a\na = 1\nb = 2\n", "[limits]\n# about a\nb = 2\n"],
  ["[limits]\r\n  a = 1 # why\r\n", "[limits]\r\n  # why\r\n"],
  ["\uFEFFlimits.a = 1\n[x]\na = 1", "\uFEFF[x]\na = 1"],
  ["limits = { a = 1, b = 2 }", "limits = { b = 2 }"],
  ["limits = { b = 2, a = 1 }", "limits = { b = 2 }"],
  ["limits = { a = 1 }", "limits = { }"],
  ["# limits.a = 1\n", "# limits.a = 1\n"],
])("removing a key keeps every comment (%#)", (before, after) => {
  expect(edit(before, "a", null)).toBe(after);
});

test("a key that is spelled with escapes is left alone", () => {
  expect(edit('[limits]\n"\\u0061" = 2\n', "a", 1)).toBeNull();
});

test("any run of edits says what was asked, and keeps the comments in order", () => {
  const layouts = fc.constantFrom(
    "# 1\n[limits] # 2\n# 3\na = 7 # 4\n\nb = 8\n# 5\n[x]\na = 9 # 6",
    "# 1\nlimits.a = 7 # 2\nlimits . b=8 # 3\n[x]\na = 9\n",
    "limits = { a = 7, b = 8 } # 1\r\n[x] # 2\r\na = 9\r\n",
  );
  const values = fc.oneof(
    fc.constant(null),
    fc.boolean(),
    fc.nat(),
    fc.constantFrom(0.5, 1e-7, 1e20),
  );
  const edits = fc.array(fc.tuple(fc.constantFrom("a", "b", "ab"), values), { maxLength: 8 });
  const holds = (start, changes) => {
    const text = changes.reduce((sofar, [key, value]) => edit(sofar, key, value), start);
    const all = Object.entries({ a: 7, b: 8, ...Object.fromEntries(changes) });
    const limits = Object.fromEntries(all.filter(([, value]) => value !== null));
    expect({ limits: {}, ...readToml(text) }).toEqual({ limits, x: { a: 9 } });
    expect(text.match(/# \d/g)).toEqual(start.match(/# \d/g));
  };
  fc.assert(fc.property(layouts, edits, holds), { seed: 20261225 });
});
