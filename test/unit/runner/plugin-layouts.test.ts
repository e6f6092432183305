import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { addedCommands } from "../../../runner/plugins/store/added-commands.ts";
import { pluginServers } from "../../../runner/plugins/store/plugin-servers.ts";
import { bare, skill, tides, variable } from "../../support/plugin-files.ts";
import { namesOf, PluginMachine } from "../../support/plugin-machine.ts";

const partsOf = ({ unsupported }) => unsupported.map(({ part, file }) => `${part}: ${file}`);

test("a Claude Code plugin gives its commands, skills and servers, and reports the rest", async () => {
  const machine = new PluginMachine();
  const plugin = await machine.install({
    ...tides(),
    "commands/README.md": "About these commands",
    "commands/chart/draw.md":
      "---\nname: other\nallowed-tools: Bash(gnuplot:*)\n---\n# Draw\n!`ls`",
    "agents/pilot.md": "A subagent",
  });
  expect(plugin).toMatchObject({ layout: "claude", author: "The harbour office", diagnostics: [] });
  expect(plugin.commands).toMatchObject([
    { name: "tides:chart:draw", description: "Draw", hint: null },
    { name: "tides:next", description: "Find the next high water", hint: "[port] [day]" },
  ]);
  expect(namesOf(plugin.skills)).toEqual(["tides:passage"]);
  expect(partsOf(plugin)).toEqual([
    "hooks: hooks/hooks.json",
    "agents: agents",
    "front matter: commands/chart/draw.md",
    "inline shell: commands/chart/draw.md",
  ]);
  expect(pluginServers(machine).servers).toMatchObject([
    {
      plugin: "tides",
      name: "gauge",
      entry: {
        args: [`${plugin.path}/gauge.js`],
        cwd: null,
        env: { CLAUDE_PLUGIN_ROOT: plugin.path },
      },
    },
  ]);
});

test("a Kimi Code plugin does too, and its servers start in its folder", async () => {
  const machine = new PluginMachine();
  const plugin = await machine.install({
    "kimi.plugin.json": {
      name: "charts",
      interface: { shortDescription: "Draws charts", developerName: "The survey" },
      skills: "./know/",
      commands: ["./do", "./extra.md"],
      mcpServers: {
        local: { command: "./bin-dir/serve", env: { KEY: variable("CHART_KEY") } },
        remote: { url: "http://127.0.0.1:9/mcp", enabled: false },
      },
      sessionStart: { skill: "depths" },
      hooks: [{ event: "Stop", command: "true" }],
      novelty: true,
    },
    "know/depths/SKILL.md": skill("depths"),
    "do/a.md": "---\nname: plot\n---\nPlot",
    "extra.md": "More",
  });
  expect(plugin).toMatchObject({
    layout: "kimi",
    description: "Draws charts",
    author: "The survey",
  });
  expect(namesOf([...plugin.commands, ...plugin.skills])).toEqual([
    "charts:plot",
    "charts:extra",
    "charts:depths",
  ]);
  expect(partsOf(plugin)).toEqual(
    ["hooks", "session start", "other fields"].map((part) => `${part}: kimi.plugin.json`),
  );
  const { path } = plugin;
  expect(pluginServers(machine).servers).toMatchObject([
    { entry: { command: `${path}/bin-dir/serve`, cwd: path, env: { KEY: variable("CHART_KEY") } } },
    { name: "remote", enabled: false },
  ]);
});

test("a plugin may be one skill, name its commands' files, and be saved with comments on Windows", async () => {
  const manifest =
    '\ufeff{\r\n// Ours\r\n"name": "Solo", "version": 2,\r\n"commands": {"go": {"source": ".\\\\x\\\\y.md"}},\r\n}';
  const plugin = await new PluginMachine().install({
    ".claude-plugin/plugin.json": manifest,
    "SKILL.md": "---\ndescription: The one\n---\nText",
    "x/y.md": "Go",
  });
  expect(plugin).toMatchObject({ name: "solo", version: "2", diagnostics: [] });
  expect(namesOf([...plugin.commands, ...plugin.skills])).toEqual(["solo:go", "solo:solo"]);
});

test("a bad part is a diagnostic that names its file, and the other parts load", async () => {
  const machine = new PluginMachine();
  const outside = machine.folder("outside", { "leak.md": "Private" });
  const files = {
    "ok/good.md": "Good",
    "ok/bad.md": "---\nname: [\n---\nBad",
    "ok/same.md": "A command",
    "skills/same/SKILL.md": skill("same"),
    ".mcp.json": "{ not json",
  };
  const plugin = await machine.install(
    bare("mixed", files, {
      commands: ["./ok", outside, "../../../../../../outside", "./missing", 5],
      mcpServers: ["./x.mcpb", { up: { command: "../serve" }, fine: { command: "serve" } }],
    }),
  );
  expect(namesOf([...plugin.commands, ...plugin.skills, ...plugin.mcp_servers])).toEqual([
    "mixed:good",
    "mixed:same",
    "fine",
  ]);
  const manifest = ".claude-plugin/plugin.json";
  expect(plugin.diagnostics).toMatchObject(
    [
      [manifest, "is outside the plugin"],
      [manifest, "is outside the plugin"],
      [manifest, 'has no "./missing"'],
      [manifest, "expected a path"],
      ["ok/bad.md", "not valid YAML"],
      ["ok/same.md", "is also /mixed:same"],
      [manifest, "MCP bundle"],
      [".mcp.json", "not valid JSON"],
      [manifest, '"../serve" is outside the plugin'],
    ].map(([file, words]) => ({
      file: join(plugin.path, file),
      message: expect.stringContaining(words),
    })),
  );
});

test("a plugin that is damaged on disk says so, can be removed, and takes no other with it", async () => {
  const machine = new PluginMachine();
  const command = { "commands/go.md": "Go" };
  const manifest = join(
    (await machine.install(bare("a", command))).path,
    ".claude-plugin/plugin.json",
  );
  const record = join((await machine.install(bare("b", command))).path, "../record.json");
  await machine.install(bare("c", command));
  for (const file of [manifest, record]) writeFileSync(file, "{\n oops");

  expect(addedCommands(machine, machine.workspace).map((it) => it.command.name)).toEqual(["c:go"]);
  expect((await machine.ask("plugin", { name: "a" })).diagnostics).toMatchObject([
    { file: manifest, line: 2 },
  ]);
  expect((await machine.ask("plugin", { name: "b" })).diagnostics).toMatchObject([
    { file: record },
  ]);
  await machine.ask("plugin_reload", { name: "a" });
  await machine.ask("plugin_remove", { name: "b" });
  expect((await machine.ask("plugins")).items).toMatchObject([
    { name: "a", counts: { commands: 1, diagnostics: 0 } },
    { name: "c" },
  ]);
});

test("switching off a plugin takes all of it away, and switching off a server only that", async () => {
  const machine = new PluginMachine();
  await machine.install(tides());
  const set = (server, enabled) =>
    machine.ask(server ? "plugin_enable_server" : "plugin_enable", {
      name: "tides",
      server,
      enabled,
    });
  const given = () => [
    addedCommands(machine, machine.workspace).length,
    pluginServers(machine).servers.map(({ enabled }) => enabled),
  ];
  expect(given()).toEqual([2, [true]]);
  await set("gauge", false);
  expect(given()).toEqual([2, [false]]);
  await set(null, false);
  expect(given()).toEqual([0, []]);
  expect(await machine.install(tides("2.0.0"), { replace: true })).toMatchObject({
    version: "2.0.0",
    enabled: false,
    mcp_servers: [{ enabled: false }],
  });
  await expect(set("other", true)).rejects.toThrow('no MCP server "other". On offer: gauge.');
});
