/** Steps for the scripted agent that put one of everything in a transcript. */

export function tool(title, kind, more = {}) {
  const call = { toolCallId: title, title, kind, status: "completed", ...more };
  return { update: { sessionUpdate: "tool_call", ...call } };
}

export const EDIT = {
  kind: "edit",
  content: [
    {
      type: "diff",
      path: "src/tide.js",
      oldText: "// Tide\nlet high = false;\n",
      newText: "// Tide\nlet high = true;\n",
    },
  ],
};

const plan = (...statuses) => ({
  update: {
    sessionUpdate: "plan",
    entries: ["Read", "Change", "Test"].map((content, at) => ({
      content,
      status: statuses[at],
      priority: "high",
    })),
  },
});

export const SHOWCASE = [
  { think: "Quietly weighing it up." },
  plan("in_progress", "pending", "pending"),
  tool("Read src/tide.js", "read"),
  tool("Edit src/tide.js", "edit", EDIT),
  tool("Build", "execute", {
    status: "failed",
    rawInput: { command: "make" },
    rawOutput: "plain \u001b[31mbroken\u001b[0m",
  }),
  plan("completed", "in_progress", "pending"),
  { say: "## Done\n\n| Dish |\n|---|\n| fish &amp; chips |\n\n```js\nconst tide = 1;\n```\n" },
  {
    update: {
      sessionUpdate: "usage_update",
      used: 50_000,
      size: 200_000,
      cost: { amount: 0.42, currency: "USD" },
    },
  },
];

/** Two events for each number, which cannot be joined into one. */
export function numberedSteps(from, to) {
  const pair = (_, n) => [
    tool(`Read file-${from + n}.ts`, "read"),
    { say: `Step **${from + n}** is done.` },
  ];
  return Array.from({ length: to - from }, pair).flat();
}

export function imageBlock(bytes, mimeType = "image/png") {
  return { type: "image", mimeType, data: bytes.toString("base64") };
}

export function image(bytes, mimeType?) {
  return { update: { sessionUpdate: "agent_message_chunk", content: imageBlock(bytes, mimeType) } };
}

/** A turn's tokens, and the session's cost so far. */
export function spending(tokens, amount, currency = "USD") {
  return [
    { spend: { inputTokens: tokens - 100, outputTokens: 100, totalTokens: tokens } },
    { update: { sessionUpdate: "usage_update", used: 1, size: 4, cost: { amount, currency } } },
  ];
}
