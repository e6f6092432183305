/** What differs between harnesses. Code elsewhere reads these fields and names no agent. */
export interface HarnessTraits {
  title: string;
  /** The command, or the step, that logs the agent in. */
  login?: string;
  /** Variables it is given from the runner's environment. A final `*` matches any ending. */
  variables?: readonly string[];
  /** Variables that Longline sets for it. */
  env?: Readonly<Record<string, string>>;
  /** Modes in which it asks before acting. It is put in the first unless it is in one already. */
  askingModes?: readonly string[];
  /** Set where the agent has no way to ask. */
  neverAsks?: true;
  /** What a person choosing it should know. */
  note?: string;
  /** Keys of a tool update's `_meta` whose `data` is more shell output. */
  shellOutputKeys?: readonly string[];
  /** An ACP auth method that takes its key from one of these variables, but must be called. */
  keyLogin?: { method: string; variables: readonly string[] };
  /** Message text that is the adapter's bookkeeping, not the model's answer. */
  bookkeeping?: RegExp;
}

export interface CatalogueEntry extends HarnessTraits {
  /** The program and its arguments. */
  command: readonly [string, ...string[]];
  /** What `npx` fetches when the program is not installed. None for a built-in agent. */
  packages: readonly string[];
  /** Other programs from those packages that the first one runs. */
  companions?: readonly string[];
  /** The oldest Node on which those packages run, as [major, minor]. */
  needsNode?: readonly [number, number];
}

const MODEL_PROVIDER_KEYS = [
  "ANTHROPIC_API_KEY",
  "OPENAI_API_KEY",
  "GEMINI_API_KEY",
  "GOOGLE_GENERATIVE_AI_API_KEY",
  "OPENROUTER_API_KEY",
  "GROQ_API_KEY",
  "MISTRAL_API_KEY",
  "XAI_API_KEY",
  "DEEPSEEK_API_KEY",
];

export const DEMO_HARNESS = "demo";

export const CATALOGUE: ReadonlyMap<string, CatalogueEntry> = new Map<string, CatalogueEntry>([
  [
    "claude-code",
    {
      title: "Claude Code",
      command: ["claude-agent-acp"],
      packages: ["@agentclientprotocol/claude-agent-acp@0.101.0"],
      login: "claude auth login",
      variables: ["ANTHROPIC_*", "CLAUDE_CONFIG_DIR", "CLAUDE_CODE_OAUTH_TOKEN"],
      askingModes: ["default", "plan"],
    },
  ],
  [
    "codex",
    {
      title: "Codex",
      command: ["codex-acp"],
      packages: ["@agentclientprotocol/codex-acp@2.13.0"],
      login: "codex login",
      variables: ["CODEX_HOME", "CODEX_API_KEY", "OPENAI_API_KEY", "OPENAI_BASE_URL"],
      askingModes: ["read-only"],
      shellOutputKeys: ["terminal_output_delta"],
      keyLogin: { method: "api-key", variables: ["CODEX_API_KEY", "OPENAI_API_KEY"] },
    },
  ],
  [
    "gemini",
    {
      title: "Gemini CLI",
      command: ["gemini", "--acp"],
      packages: ["@google/gemini-cli@0.72.0"],
      login: "gemini",
      variables: [
        "GEMINI_*",
        "GOOGLE_API_KEY",
        "GOOGLE_APPLICATION_CREDENTIALS",
        "GOOGLE_CLOUD_*",
        "GOOGLE_GEMINI_BASE_URL",
        "GOOGLE_GENAI_USE_VERTEXAI",
      ],
      askingModes: ["default", "plan"],
      bookkeeping: /^\[MODE_UPDATE\] \w+$/,
    },
  ],
  [
    "opencode",
    {
      title: "OpenCode",
      command: ["opencode", "acp"],
      packages: ["opencode-ai@1.19.5"],
      login: "opencode auth login",
      variables: ["OPENCODE_*", ...MODEL_PROVIDER_KEYS],
      // Its modes do not decide whether it asks. This setting does.
      env: { OPENCODE_PERMISSION: '{"edit":"ask","bash":"ask","webfetch":"ask"}' },
      askingModes: ["build", "plan"],
      note: "Asks before edits, shell commands and web requests, but not before MCP tools.",
    },
  ],
  [
    "pi",
    {
      title: "Pi",
      command: ["pi-acp"],
      packages: ["pi-acp@0.0.34", "@earendil-works/pi-coding-agent@1.10.0"],
      companions: ["pi"],
      needsNode: [22, 19],
      login: "pi, then /login",
      variables: ["PI_*", ...MODEL_PROVIDER_KEYS],
      neverAsks: true,
      note: "Never asks: it edits files and runs commands without approval.",
      shellOutputKeys: ["terminal_output"],
    },
  ],
  [
    "kimi",
    {
      title: "Kimi Code",
      command: ["kimi", "acp"],
      packages: ["@moonshot-ai/kimi-code@2.1.0"],
      needsNode: [22, 19],
      login: "kimi login",
      variables: ["KIMI_*", "MOONSHOT_API_KEY"],
      askingModes: ["default", "plan"],
      note: "Asks before shell commands, but not before edits in the workspace.",
    },
  ],
  [
    DEMO_HARNESS,
    {
      title: "Demo (no model)",
      command: ["longline", "demo-agent"],
      packages: [],
      note: "Has no model and needs no login. It surveys the workspace and offers to save a note.",
    },
  ],
]);

/** An agent named only in a runner's config has no traits but its name. */
export function traitsOf(harness: string): HarnessTraits {
  return CATALOGUE.get(harness) ?? { title: harness };
}

/** The line that fetches and runs a catalogue agent that is not installed. */
export function downloadLine({ packages, command }: CatalogueEntry): string {
  const fetching = packages.flatMap((name) => ["-p", name]);
  return (packages.length > 0 ? ["npx", "-y", ...fetching, ...command] : command).join(" ");
}
