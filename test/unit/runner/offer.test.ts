import { describe, expect, test } from "vitest";
import { readCommands, readOffer } from "../../../runner/keeper/offer.ts";
import { MAX_OFFER_BYTES } from "../../../shared/limits.ts";
import { Mapping } from "../../support/mapping.ts";

const choice = (value) => ({ value, name: value.toUpperCase() });
const select = (id, currentValue, values) => ({
  id,
  name: id,
  category: id,
  type: "select",
  currentValue,
  options: values.map(choice),
});
const older = {
  modes: {
    currentModeId: "yolo",
    availableModes: [
      { id: "default", name: "Default", description: "Prompts for approval" },
      { id: "yolo", name: "YOLO" },
    ],
  },
  models: {
    currentModelId: "small",
    availableModels: ["small", "large"].map((modelId) => ({ modelId, name: modelId })),
  },
};
const valuesOf = ({ options }) => options.map((it) => it.value);

describe("reading an offer", () => {
  test("a select keeps its labels, with null for what is absent", () => {
    const { options, legacy } = readOffer({ configOptions: [select("model", "a", ["a"])] });
    expect(legacy).toBe(false);
    expect(options).toEqual([
      {
        id: "model",
        name: "model",
        description: null,
        category: "model",
        current_value: "a",
        options: [{ value: "a", name: "A", description: null }],
      },
    ]);
  });

  test("groups are flattened, and a switch offers true and false", () => {
    const groups = [
      { group: "x", name: "X", options: [choice("a"), choice("b")] },
      { group: "y", name: "Y", options: [choice("c")] },
    ];
    const configOptions = [
      { ...select("model", "a", []), options: groups },
      { id: "fast", name: "Fast", type: "boolean", currentValue: false },
    ];
    expect(readOffer({ configOptions }).options.map(valuesOf)).toEqual([
      ["a", "b", "c"],
      [true, false],
    ]);
  });

  test("the older modes and models take the same shape", () => {
    const { options, legacy } = readOffer(older);
    expect(legacy).toBe(true);
    expect(options).toMatchObject([
      { id: "mode", category: "mode", current_value: "yolo" },
      { id: "model", category: "model", current_value: "small" },
    ]);
    expect(options[0].options).toEqual([
      { value: "default", name: "Default", description: "Prompts for approval" },
      { value: "yolo", name: "YOLO", description: null },
    ]);
    expect(valuesOf(options[1])).toEqual(["small", "large"]);
  });

  test("an agent that sends both shapes is read by the newer, as Pi's modes are thinking levels", () => {
    const { options } = readOffer({
      ...older,
      configOptions: [select("thinking", "off", ["off"])],
    });
    expect(options.map((it) => it.id)).toEqual(["thinking"]);
  });

  test("what is unusable is left out, and the rest kept", () => {
    const model = { ...select("model", "a", []), options: [{ name: "No value" }, choice("a")] };
    const { options } = readOffer({ configOptions: [null, { id: "nameless" }, model], modes: 3 });
    expect(options.map(valuesOf)).toEqual([["a"]]);
    expect(readOffer(null).options).toEqual([]);
  });

  test("a very long list of models is cut, and does not crowd out the mode", () => {
    const many = Array.from({ length: 20_000 }, (_, n) => `provider/model-${n}`);
    const { options } = readOffer({
      configOptions: [select("model", many[0], many), select("mode", "plan", ["build", "plan"])],
    });
    expect(JSON.stringify(options).length).toBeLessThan(MAX_OFFER_BYTES);
    expect(valuesOf(options[0]).slice(0, 1000)).toEqual(many.slice(0, 1000));
    expect(valuesOf(options[1])).toEqual(["build", "plan"]);
  });

  test("commands have a description and a hint however the agent leaves them out", () => {
    const commands = readCommands([
      { name: "review", description: "Reviews", input: { hint: "[branch]" } },
      { name: "status", description: "Shows", input: null },
      { name: "init" },
      { description: "No name" },
    ]);
    expect(commands).toEqual([
      { name: "review", description: "Reviews", hint: "[branch]" },
      { name: "status", description: "Shows", hint: null },
      { name: "init", description: "", hint: null },
    ]);
  });
});

describe("preparing an agent's options", () => {
  /** The requests that an agent with this offer gets, and the events that follow. */
  async function prepare(harness, offer, choices = {}) {
    const mapping = new Mapping(harness);
    const requests = [];
    const request = async (method, { sessionId, ...params }) => {
      requests.push([method, params]);
      return {};
    };
    mapping.updates.options.open(offer);
    mapping.take();
    await mapping.updates.options.prepare({ request }, "s", harness, choices);
    return { requests, events: mapping.take() };
  }
  const modes = (current, offered) => ({ configOptions: [select("mode", current, offered)] });

  test("one that approves itself is put in its asking mode, and one that asks is left alone", async () => {
    const offered = ["auto", "plan", "default"];
    const { requests, events } = await prepare("claude-code", modes("auto", offered));
    expect(requests).toEqual([
      ["session/set_config_option", { configId: "mode", value: "default" }],
    ]);
    expect(events).toMatchObject([{ options: [{ current_value: "default" }] }]);
    expect(await prepare("claude-code", modes("plan", offered))).toEqual({
      requests: [],
      events: [],
    });
  });

  test("the older shape is set by its own methods, the model first", async () => {
    const { requests } = await prepare("gemini", older, { mode: "default", model: "large" });
    expect(requests).toEqual([
      ["session/set_model", { modelId: "large" }],
      ["session/set_mode", { modeId: "default" }],
    ]);
  });

  test("a mode that the person chose outranks the asking mode", async () => {
    expect((await prepare("gemini", older, { mode: "yolo" })).requests).toEqual([]);
    expect((await prepare("gemini", older)).requests).toHaveLength(1);
  });

  test("a catalogue agent with none of its known asking modes gets a warning", async () => {
    const renamed = modes("bold", ["bold", "careful"]);
    expect((await prepare("codex", renamed)).events).toMatchObject([
      { type: "notice", level: "warning", message: expect.stringContaining('"bold"') },
    ]);
    expect((await prepare("unlisted", renamed)).events).toEqual([]);
  });

  test("a choice that is not on offer fails the start, naming what is", async () => {
    await expect(prepare("gemini", older, { model: "huge" })).rejects.toThrow(/huge.*small.*large/);
  });
});
