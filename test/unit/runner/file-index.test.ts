import { expect, test } from "vitest";
import { FileIndex } from "../../../runner/workspace/file-index.ts";

test.each([
  ["tide", "packages/some/very/deep/directory/tide.ts"],
  ["moon", "packages/some/very/deep/directory/new-moon.ts"],
  ["deep/dir tide", "packages/some/very/deep/directory/tide.ts"],
  ["spta", "packages/some/very/deep/directory/spring-table.ts"],
])(
  "%s finds a long path among thousands of shorter ones with the same letters",
  async (query, path) => {
    const noise = Array.from(
      { length: 3000 },
      (_, n) => `xdxexexp/xdxixr/xtxixdxe/xmxoxoxnxsxpxtxa/${n}`,
    );
    const index = await FileIndex.of([...noise, path]);
    expect(index.search(query, 5).map((match) => match.path)).toEqual([
      path,
      ...Array(4).fill(expect.any(String)),
    ]);
  },
);

test("what is typed is never a pattern", async () => {
  const index = await FileIndex.of(["a.*[^]\\(.ts", "abc.ts"]);
  expect(index.search(".*[^]\\(", 5)).toEqual([
    { path: "a.*[^]\\(.ts", positions: [1, 2, 3, 4, 5, 6, 7] },
  ]);
});
