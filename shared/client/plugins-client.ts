import { MAX_PLUGIN_UPLOAD_BYTES } from "../limits.ts";
import type {
  InstallOptions,
  InstallPlugin,
  Plugin,
  PluginList,
  SkillList,
} from "../schema/plugins.ts";
import { runnerRoute, type Transport, type Upload } from "./transport.ts";

function pluginRoute(runnerId: string, name: string, ...rest: string[]): string {
  return runnerRoute(runnerId, "plugins", name, ...rest);
}

/**
 * A machine's skills and plugins. It is `client.plugins`. A change needs a runner that allows
 * `extensions`, and reaches each agent at its next start or `reload`.
 */
export class PluginsClient {
  readonly #transport: Transport;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  /** The skills that a session in `workdir` has. The default is the machine's first root. */
  async skills(runnerId: string, workdir?: string): Promise<SkillList> {
    const path = runnerRoute(runnerId, "skills");
    return this.#transport.json("GET", path, { query: { workdir }, repeatable: true });
  }

  async list(runnerId: string): Promise<PluginList> {
    return this.#transport.json("GET", runnerRoute(runnerId, "plugins"), { repeatable: true });
  }

  async get(runnerId: string, name: string): Promise<Plugin> {
    return this.#transport.json("GET", pluginRoute(runnerId, name), { repeatable: true });
  }

  /** From a directory or a ZIP file on the machine, or from a git URL. */
  async install(runnerId: string, body: InstallPlugin): Promise<Plugin> {
    return this.#transport.json("POST", runnerRoute(runnerId, "plugins"), { body, slow: true });
  }

  /** From a ZIP file that is here. */
  async upload(runnerId: string, zip: Upload, options: InstallOptions = {}): Promise<Plugin> {
    return this.#transport.json("POST", runnerRoute(runnerId, "plugin-uploads"), {
      upload: {
        content: zip,
        type: "application/zip",
        limit: { what: "An uploaded plugin", bytes: MAX_PLUGIN_UPLOAD_BYTES },
      },
      query: {
        subdirectory: options.subdirectory ?? undefined,
        replace: options.replace ?? undefined,
      },
    });
  }

  async setEnabled(runnerId: string, name: string, enabled: boolean): Promise<Plugin> {
    const call = { body: { enabled }, repeatable: true };
    return this.#transport.json("PATCH", pluginRoute(runnerId, name), call);
  }

  /** Switches one of a plugin's MCP servers. */
  async setServerEnabled(
    runnerId: string,
    name: string,
    server: string,
    enabled: boolean,
  ): Promise<Plugin> {
    const call = { body: { enabled }, repeatable: true };
    return this.#transport.json("PATCH", pluginRoute(runnerId, name, "servers", server), call);
  }

  /** Takes it again from where it was installed from. If that fails, it stays as it was. */
  async reload(runnerId: string, name: string): Promise<Plugin> {
    return this.#transport.json("POST", pluginRoute(runnerId, name, "reload"), { slow: true });
  }

  async remove(runnerId: string, name: string): Promise<void> {
    await this.#transport.text("DELETE", pluginRoute(runnerId, name), { slow: true });
  }
}
