import { z } from "zod";
import {
  BeginMcpSignIn,
  McpAuth,
  McpCallback,
  McpServerInfo,
  McpServerList,
  McpSignedIn,
  McpSignInLink,
  McpTestResult,
  NamedEntry,
  TestMcpEntry,
  UpdateMcpServer,
} from "../../../shared/schema/mcp.ts";
import { SIGN_IN_RETURN_PATH } from "../../../shared/schema/mcp-values.ts";
import { Name, Path } from "../../../shared/schema/primitives.ts";
import { askRunner } from "../../objects.ts";
import type { Api } from "../api.ts";
import { mintState, readState } from "../sign-in-state.ts";

const SERVERS = "/assistant/runners/{id}/mcp-servers";
const SERVER = `${SERVERS}/{name}` as const;

/** With a directory, that project's servers are in view too. */
const Where = z.object({ directory: Path.optional() });
const ONE = { access: "settings", params: { name: Name }, query: Where } as const;

function named(
  { name }: { name: string },
  { directory }: z.infer<typeof Where>,
): { name: string; directory: string | null } {
  return { name, directory: directory ?? null };
}

export function addMcpServerRoutes(api: Api): void {
  addEntryRoutes(api);
  addTestRoutes(api);
  addOAuthRoutes(api);
}

function addEntryRoutes(api: Api): void {
  api.route(
    {
      method: "get",
      path: SERVERS,
      summary: "A machine's MCP servers: the person's own, plugins' and a project's",
      access: "settings",
      query: Where,
      answer: McpServerList,
    },
    ({ env, caller, params, query }) =>
      askRunner(env, caller.subject, params.id, "mcp_list", { directory: query.directory ?? null }),
  );

  api.route(
    {
      method: "post",
      path: SERVERS,
      summary: "Add an MCP server for every agent on a machine",
      access: "settings",
      body: NamedEntry,
      status: 201,
      answer: McpServerInfo,
    },
    ({ env, caller, params, body }) => askRunner(env, caller.subject, params.id, "mcp_add", body),
  );

  api.route(
    { ...ONE, method: "get", path: SERVER, summary: "One MCP server", answer: McpServerInfo },
    ({ env, caller, params, query }) =>
      askRunner(env, caller.subject, params.id, "mcp_get", named(params, query)),
  );

  api.route(
    {
      ...ONE,
      method: "patch",
      path: SERVER,
      summary: "Replace an MCP server's entry, or turn it on or off",
      body: UpdateMcpServer,
      answer: McpServerInfo,
    },
    ({ env, caller, params, query, body }) =>
      askRunner(env, caller.subject, params.id, "mcp_update", { ...named(params, query), ...body }),
  );

  api.route(
    {
      ...ONE,
      method: "delete",
      path: SERVER,
      summary: "Remove an MCP server, and its tokens",
      status: 204,
    },
    async ({ env, caller, params, query }) => {
      await askRunner(env, caller.subject, params.id, "mcp_remove", named(params, query));
    },
  );
}

function addTestRoutes(api: Api): void {
  api.route(
    {
      ...ONE,
      method: "post",
      path: `${SERVER}/test`,
      summary: "Connect to an MCP server, list its tools and verify its sign-in",
      answer: McpTestResult,
    },
    ({ env, caller, params, query }) =>
      askRunner(env, caller.subject, params.id, "mcp_test", named(params, query)),
  );

  api.route(
    {
      method: "post",
      path: "/assistant/runners/{id}/mcp-test",
      summary: "Connect to an MCP server that is not saved, and list its tools",
      access: "settings",
      query: Where,
      body: TestMcpEntry,
      answer: McpTestResult,
    },
    ({ env, caller, params, query, body }) =>
      askRunner(env, caller.subject, params.id, "mcp_test_entry", {
        ...body,
        directory: query.directory ?? null,
      }),
  );
}

function addOAuthRoutes(api: Api): void {
  api.route(
    {
      ...ONE,
      method: "post",
      path: `${SERVER}/oauth/begin`,
      summary: "Get a link at which to sign in to an MCP server, from any device",
      body: BeginMcpSignIn,
      answer: McpSignInLink,
    },
    async ({ request, env, caller: { subject }, params, query, body }) =>
      askRunner(env, subject, params.id, "mcp_oauth_begin", {
        ...named(params, query),
        state: await mintState(env, { subject, runner: params.id }),
        redirect_uri: body.redirect_uri ?? new URL(SIGN_IN_RETURN_PATH, request.url).href,
      }),
  );

  api.route(
    {
      method: "post",
      path: "/assistant/mcp-oauth/complete",
      summary: "Deliver what a sign-in came back with. Its `state` is the credential",
      access: "public",
      body: McpCallback,
      answer: McpSignedIn,
    },
    async ({ env, body }) => {
      const { subject, runner } = await readState(env, body.state);
      return askRunner(env, subject, runner, "mcp_oauth_complete", body);
    },
  );

  api.route(
    {
      ...ONE,
      method: "post",
      path: `${SERVER}/oauth/cancel`,
      summary: "Withdraw a sign-in link",
      answer: McpAuth,
    },
    ({ env, caller, params, query }) =>
      askRunner(env, caller.subject, params.id, "mcp_oauth_cancel", named(params, query)),
  );

  api.route(
    {
      ...ONE,
      method: "post",
      path: `${SERVER}/oauth/reset`,
      summary: "Make the machine forget its tokens for an MCP server",
      answer: McpAuth,
    },
    ({ env, caller, params, query }) =>
      askRunner(env, caller.subject, params.id, "mcp_oauth_reset", named(params, query)),
  );
}
