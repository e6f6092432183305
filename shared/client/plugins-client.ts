import { MAX_PLUGIN_UPLOAD_BYTES } from "../limits.ts";
import type {
  InstallOptions,
  InstallPlugin,
  Plugin,
  PluginList,
  SkillList,
} from "../schema/plugins.ts";
import type { CreateOptions, Transport, Upload } from "./transport.ts";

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
  skills(runnerId: string, workdir?: string): Promise<SkillList> {
    return this.#transport.call("GET /runners/{id}/skills", {
      id: runnerId,
      query: { workdir },
      repeatable: true,
    });
  }

  list(runnerId: string): Promise<PluginList> {
    return this.#transport.call("GET /runners/{id}/plugins", { id: runnerId, repeatable: true });
  }

  get(runnerId: string, name: string): Promise<Plugin> {
    return this.#transport.call("GET /runners/{id}/plugins/{name}", {
      id: runnerId,
      name,
      repeatable: true,
    });
  }

  /** From a directory or a ZIP file on the machine, or from a git URL. */
  install(runnerId: string, body: InstallPlugin, once: CreateOptions = {}): Promise<Plugin> {
    return this.#transport.call("POST /runners/{id}/plugins", {
      id: runnerId,
      body,
      once,
      slow: true,
    });
  }

  /** From a ZIP file that is here. */
  async upload(
    runnerId: string,
    zip: Upload,
    options: InstallOptions = {},
    once: CreateOptions = {},
  ): Promise<Plugin> {
    const limit = { what: "An uploaded plugin", bytes: MAX_PLUGIN_UPLOAD_BYTES };
    const upload = { content: zip, type: "application/zip", limit };
    const query = {
      subdirectory: options.subdirectory ?? undefined,
      replace: options.replace ?? undefined,
    };
    return this.#transport.call("POST /runners/{id}/plugin-uploads", {
      id: runnerId,
      upload,
      query,
      once,
    });
  }

  setEnabled(runnerId: string, name: string, enabled: boolean): Promise<Plugin> {
    return this.#transport.call("PATCH /runners/{id}/plugins/{name}", {
      id: runnerId,
      name,
      body: { enabled },
      repeatable: true,
    });
  }

  /** Switches one of a plugin's MCP servers. */
  setServerEnabled(
    runnerId: string,
    name: string,
    server: string,
    enabled: boolean,
  ): Promise<Plugin> {
    return this.#transport.call("PATCH /runners/{id}/plugins/{name}/servers/{server}", {
      id: runnerId,
      name,
      server,
      body: { enabled },
      repeatable: true,
    });
  }

  /** Takes it again from where it was installed from. If that fails, it stays as it was. */
  reload(runnerId: string, name: string): Promise<Plugin> {
    return this.#transport.call("POST /runners/{id}/plugins/{name}/reload", {
      id: runnerId,
      name,
      slow: true,
    });
  }

  remove(runnerId: string, name: string): Promise<void> {
    return this.#transport.call("DELETE /runners/{id}/plugins/{name}", {
      id: runnerId,
      name,
      slow: true,
    });
  }
}
