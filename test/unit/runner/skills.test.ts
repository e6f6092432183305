import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { addedCommands } from "../../../runner/plugins/store/added-commands.ts";
import { MAX_DEFINITION_BYTES } from "../../../shared/limits.ts";
import { skill, tides, writeTree } from "../../support/plugin-files.ts";
import { namesOf, PluginMachine } from "../../support/plugin-machine.ts";

test("skills are found in the project, the home directory and plugins, and the nearest has the name", async () => {
  const machine = new PluginMachine();
  const { workspace, home } = machine;
  writeTree(workspace, {
    ".agents/skills/deploy/SKILL.md": skill("deploy"),
    ".agents/skills/deploy/examples/SKILL.md": skill("example"),
    ".claude/skills/group/lint/SKILL.md": skill("lint"),
    ".claude/skills/lore/SKILL.md":
      "---\ndescription: Background\nuser-invocable: false\n---\nOld.",
  });
  writeTree(home, {
    ".agents/skills/notes/SKILL.md": skill("notes"),
    ".claude/skills/deploy/SKILL.md": skill("deploy"),
    ".claude/skills/notes": { link: "../../.agents/skills/notes" },
  });
  await machine.install({ ...tides(), "commands/bad.md": "", "skills/bad/SKILL.md": "" });

  const { items, diagnostics } = await machine.skills();
  expect(items.map((it) => [it.name, it.source, it.shadowed_by])).toEqual([
    ["deploy", "project", null],
    ["lint", "project", null],
    ["lore", "project", null],
    ["notes", "user", null],
    ["deploy", "user", join(workspace, ".agents/skills/deploy/SKILL.md")],
    ["tides:passage", "plugin", null],
  ]);
  expect(diagnostics).toMatchObject([{ file: expect.stringContaining("skills/bad/SKILL.md") }]);
  const offered = addedCommands(machine, workspace).map(({ command }) => command.name);
  expect(offered).toEqual(["deploy", "lint", "notes", "tides:next", "tides:passage"]);
});

test("a folder inside a repository has the skills of its parents, and one outside any has its own", async () => {
  const machine = new PluginMachine();
  writeTree(machine.workspace, {
    ".agents/skills/above/SKILL.md": skill("above"),
    "repo/.git/HEAD": "",
    "repo/.agents/skills/top/SKILL.md": skill("top"),
    "repo/web/.agents/skills/web/SKILL.md": skill("web"),
    "loose/.claude/skills/own/SKILL.md": skill("own"),
  });
  expect(namesOf((await machine.skills("repo/web")).items)).toEqual(["web", "top"]);
  expect(namesOf((await machine.skills("loose")).items)).toEqual(["own"]);
  await expect(machine.skills(machine.home)).rejects.toMatchObject({ type: "Forbidden" });
});

const CLEAN = "---\nname: ship\ndescription: Ships it\nargument-hint: <env>\n---\nShip.\n";

test.each([
  ["a byte order mark and Windows line ends", `\ufeff${CLEAN.replaceAll("\n", "\r\n")}`, {}],
  ["blank lines first, and spaces at line ends", `\n\n${CLEAN.replaceAll("\n", "  \n")}`, {}],
  ["no-break spaces", CLEAN.replaceAll(" ", "\u00a0"), {}],
  ["quotes", CLEAN.replace("Ships it", '"Ships it"'), {}],
  ["a folded description", CLEAN.replace("Ships it", ">\n  Ships\n  it"), {}],
  ["a wrapped description", CLEAN.replace("Ships it", "Ships\n  it"), {}],
  ["a title for a name", CLEAN.replace("name: ship", "name: Ship The Release"), {}],
  ["an empty name", CLEAN.replace("name: ship", "name:"), {}],
  ["a number for a name", CLEAN.replace("name: ship", "name: 010"), { name: "010" }],
  [
    "prose",
    CLEAN.replace("Ships it", "Use when: #12 is due"),
    { description: "Use when: #12 is due" },
  ],
  ["brackets", CLEAN.replace("<env>", "[env] [tag]"), { hint: "[env] [tag]" }],
])("front matter with %s is read", async (_, text, differences) => {
  const machine = new PluginMachine();
  writeTree(machine.workspace, { ".agents/skills/ship/SKILL.md": text });
  expect(await machine.skills()).toMatchObject({
    items: [{ name: "ship", description: "Ships it", hint: "<env>", ...differences }],
    diagnostics: [],
  });
});

test("each bad skill is a diagnostic that names its file, and the rest load", async () => {
  const machine = new PluginMachine();
  const secret = join(machine.folder("elsewhere", { key: "a private key" }), "key");
  const folder = writeTree(join(machine.workspace, ".agents/skills"), {
    "a-yaml/SKILL.md": "---\nname: one\nname: two\n---\nText",
    "b-open/SKILL.md": "---\nname: open\nText",
    "c-utf16/SKILL.md": Buffer.from(`\ufeff${skill("wide")}`, "utf16le"),
    "d-large/SKILL.md": skill("large", "Large", "x".repeat(MAX_DEFINITION_BYTES)),
    "e-type/SKILL.md": "---\ndescription:\n  - a list\n---\nText",
    "f-link/SKILL.md": { link: secret },
    "g-pipe/notes.txt": "",
    "h-empty/SKILL.md": "",
    "i-plain/SKILL.md": "# Tidy up\nText",
    "j-good/SKILL.md": skill("good"),
  });
  execFileSync("mkfifo", [join(folder, "g-pipe/SKILL.md")]);

  const { items, diagnostics } = await machine.skills();
  expect(items.map((it) => [it.name, it.description])).toEqual([
    ["i-plain", "Tidy up"],
    ["good", "Knows about good"],
  ]);
  const about = (name, words, more = {}) => ({
    file: join(folder, name, "SKILL.md"),
    message: expect.stringContaining(words),
    ...more,
  });
  expect(diagnostics).toEqual([
    about("a-yaml", "not valid YAML", { line: 3 }),
    about("b-open", "no closing", { line: 1 }),
    about("c-utf16", "not UTF-8"),
    about("d-large", "256 KiB"),
    about("e-type", "description: expected text"),
    about("f-link", "outside the project"),
    about("g-pipe", "not a regular file"),
    about("h-empty", "no instructions"),
    about("i-plain", "`description`", { severity: "warning" }),
  ]);
});

test("more skills than an answer holds are cut, and said to be", async () => {
  const machine = new PluginMachine();
  const files = Array.from({ length: 260 }, (_, n) => [
    `.agents/skills/s${n}/SKILL.md`,
    skill(`s${n}`, "語".repeat(1024)),
  ]);
  writeTree(machine.workspace, Object.fromEntries(files));
  const list = await machine.skills();
  expect(list.truncated).toBe(true);
  expect(list.items.length).toBeGreaterThan(200);
  expect(Buffer.byteLength(JSON.stringify(list))).toBeLessThan(1024 * 1024);
});
