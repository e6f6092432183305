import { z } from "zod";
import { Trust, TrustDirectory, TrustedDirectories } from "../../../shared/schema/mcp.ts";
import { Path } from "../../../shared/schema/primitives.ts";
import { askRunner } from "../../objects.ts";
import type { Api } from "../api.ts";

const TRUST = "/assistant/runners/{id}/trust";

/** Which projects' own MCP servers a machine may start. */
export function addTrustRoutes(api: Api): void {
  const query = z.object({ directory: Path });

  api.route(
    {
      method: "get",
      path: "/assistant/runners/{id}/trusted-directories",
      summary: "The directories whose MCP servers have been trusted",
      access: "settings",
      answer: TrustedDirectories,
    },
    ({ env, caller, params }) => askRunner(env, caller.subject, params.id, "trust_list", {}),
  );

  api.route(
    {
      method: "get",
      path: TRUST,
      summary: "The commands and URLs that a directory defines, and whether they are trusted",
      access: "settings",
      query,
      answer: Trust,
    },
    ({ env, caller, params, query }) =>
      askRunner(env, caller.subject, params.id, "trust_get", query),
  );

  api.route(
    {
      method: "put",
      path: TRUST,
      summary: "Trust a directory's MCP servers, as they were shown",
      access: "settings",
      body: TrustDirectory,
      answer: Trust,
    },
    ({ env, caller, params, body }) =>
      askRunner(env, caller.subject, params.id, "trust_grant", body),
  );

  api.route(
    {
      method: "delete",
      path: TRUST,
      summary: "Stop trusting a directory",
      access: "settings",
      query,
      status: 204,
    },
    async ({ env, caller, params, query }) => {
      await askRunner(env, caller.subject, params.id, "trust_revoke", query);
    },
  );
}
