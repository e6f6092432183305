import { encodeBase64 } from "hono/utils/encode";
import { z } from "zod";
import { MAX_PLUGIN_UPLOAD_BYTES, PLUGIN_PIECE_BYTES } from "../../../shared/limits.ts";
import {
  InstallPlugin,
  Plugin,
  PluginList,
  PluginName,
  SetEnabled,
  SkillList,
} from "../../../shared/schema/plugins.ts";
import { Name, Path } from "../../../shared/schema/primitives.ts";
import { askRunner } from "../../objects.ts";
import { piecesOf } from "../../platform/streams.ts";
import type { Api } from "../api.ts";
import { readUpload } from "../input.ts";

export function addPluginRoutes(api: Api): void {
  addReading(api);
  addInstalling(api);
  addChanging(api);
}

function addReading(api: Api): void {
  api.route(
    {
      method: "get",
      path: "/assistant/runners/{id}/skills",
      summary: "The skills that a session in a directory has: the project's, the user's, plugins'",
      access: "settings",
      query: z.object({ workdir: Path.optional() }),
      answer: SkillList,
    },
    ({ env, caller, params, query }) =>
      askRunner(env, caller.subject, params.id, "skills", { workdir: query.workdir ?? null }),
  );

  api.route(
    {
      method: "get",
      path: "/assistant/runners/{id}/plugins",
      summary: "A machine's plugins",
      access: "settings",
      answer: PluginList,
    },
    ({ env, caller, params }) => askRunner(env, caller.subject, params.id, "plugins", {}),
  );

  api.route(
    {
      method: "get",
      path: "/assistant/runners/{id}/plugins/{name}",
      summary: "What a plugin holds, what of that cannot be used, and what is wrong with it",
      access: "settings",
      params: { name: PluginName },
      answer: Plugin,
    },
    ({ env, caller, params: { id, name } }) =>
      askRunner(env, caller.subject, id, "plugin", { name }),
  );
}

function addInstalling(api: Api): void {
  api.route(
    {
      method: "post",
      path: "/assistant/runners/{id}/plugins",
      summary: "Install a plugin from a directory or a ZIP file on the machine, or from a git URL",
      access: "settings",
      body: InstallPlugin,
      status: 201,
      answer: Plugin,
    },
    ({ env, caller, params, body }) =>
      askRunner(env, caller.subject, params.id, "plugin_install", body),
  );

  api.route(
    {
      method: "post",
      path: "/assistant/runners/{id}/plugin-uploads",
      summary: "Install a plugin from the ZIP file in the body. The server keeps none of it",
      access: "settings",
      query: z.object({ subdirectory: Path.optional(), replace: z.stringbool().optional() }),
      upload: "application/zip",
      status: 201,
      answer: Plugin,
    },
    async ({ request, env, caller: { subject }, params: { id }, query }) => {
      const upload_id = crypto.randomUUID();
      await relay(request, (offset, data) =>
        askRunner(env, subject, id, "plugin_upload_piece", { upload_id, offset, data }),
      );
      return askRunner(env, subject, id, "plugin_install_upload", { upload_id, ...query });
    },
  );

  api.route(
    {
      method: "post",
      path: "/assistant/runners/{id}/plugins/{name}/reload",
      summary: "Take a plugin again from its source. If that fails, it stays as it was",
      access: "settings",
      params: { name: PluginName },
      answer: Plugin,
    },
    ({ env, caller, params: { id, name } }) =>
      askRunner(env, caller.subject, id, "plugin_reload", { name }),
  );
}

function addChanging(api: Api): void {
  api.route(
    {
      method: "patch",
      path: "/assistant/runners/{id}/plugins/{name}",
      summary: "Enable or disable a plugin",
      access: "settings",
      params: { name: PluginName },
      body: SetEnabled,
      answer: Plugin,
    },
    ({ env, caller, params: { id, name }, body }) =>
      askRunner(env, caller.subject, id, "plugin_enable", { name, server: null, ...body }),
  );

  api.route(
    {
      method: "patch",
      path: "/assistant/runners/{id}/plugins/{name}/servers/{server}",
      summary: "Enable or disable one of a plugin's MCP servers",
      access: "settings",
      params: { name: PluginName, server: Name },
      body: SetEnabled,
      answer: Plugin,
    },
    ({ env, caller, params: { id, name, server }, body }) =>
      askRunner(env, caller.subject, id, "plugin_enable", { name, server, ...body }),
  );

  api.route(
    {
      method: "delete",
      path: "/assistant/runners/{id}/plugins/{name}",
      summary: "Remove a plugin, and the data it has kept",
      access: "settings",
      params: { name: PluginName },
      status: 204,
    },
    async ({ env, caller, params: { id, name } }) => {
      await askRunner(env, caller.subject, id, "plugin_remove", { name });
    },
  );
}

/** Hands the body on, a piece at a time. */
async function relay(
  request: Request,
  send: (offset: number, base64: string) => Promise<unknown>,
): Promise<void> {
  let offset = 0;
  const chunks = readUpload(request, "An uploaded plugin", MAX_PLUGIN_UPLOAD_BYTES);
  for await (const piece of piecesOf(chunks, PLUGIN_PIECE_BYTES)) {
    await send(offset, encodeBase64(piece.buffer));
    offset += piece.length;
  }
  // An empty upload is begun too, so that the machine says what is wrong with it.
  if (offset === 0) await send(0, "");
}
