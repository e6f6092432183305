import { KIB, MIB } from "./limits.ts";

/** A person's own MCP servers on a machine, and those of one file. They are listed whole. */
export const MAX_MCP_SERVERS = 64;
/** One server's entry, as JSON. Several times the longest real command line. */
export const MAX_MCP_ENTRY_BYTES: number = 8 * KIB;
/** The merged list, which must fit a runner's frame. */
export const MAX_MCP_LIST_BYTES: number = 960 * KIB;
/** A `.mcp.json`. Real ones are a few hundred bytes. */
export const MAX_MCP_FILE_BYTES: number = 128 * KIB;
/** A server's name. Agents put it in the name of each tool, which providers keep short. */
export const MAX_MCP_NAME_LENGTH = 64;
/** A secret entered on the machine. Holds a private key in PEM. */
export const MAX_MCP_SECRET_BYTES: number = 16 * KIB;
/** Tools named in a test's answer, and characters of each description, so that it fits a frame. */
export const MAX_MCP_TOOLS = 300;
export const MAX_MCP_DESCRIPTION_LENGTH = 240;
/** An agent's request to a server that it reaches through its keeper. It is held, to send again. */
export const MAX_MCP_REQUEST_BYTES: number = 32 * MIB;
/** Tests at once on one machine. Each may be a process. */
export const MAX_MCP_TESTS = 4;

/** A test, from start to tool list. `npx` may first have to download the server. */
export const MCP_TEST_MS = 45_000;
/** One step with an authorization server. Other keepers wait for a refresh, so it must end. */
export const MCP_OAUTH_STEP_MS = 20_000;
/** From making a sign-in link to coming back from it. */
export const MCP_SIGN_IN_MS: number = 15 * 60_000;
