import type {
  InstallOptions,
  InstallPlugin,
  Plugin,
  PluginList,
  SkillList,
} from "../schema/plugins.ts";
import { route, type Transport, type Upload } from "./transport.ts";

const pluginsOf = (runnerId: string, ...rest: string[]): string =>
  route("runners", runnerId, "plugins", ...rest);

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
    const path = route("runners", runnerId, "skills");
    return this.#transport.json("GET", path, { query: { workdir } });
  }

  list(runnerId: string): Promise<PluginList> {
    return this.#transport.json("GET", pluginsOf(runnerId));
  }

  get(runnerId: string, name: string): Promise<Plugin> {
    return this.#transport.json("GET", pluginsOf(runnerId, name));
  }

  /** From a directory or a ZIP file on the machine, or from a git URL. */
  install(runnerId: string, body: InstallPlugin): Promise<Plugin> {
    return this.#transport.json("POST", pluginsOf(runnerId), { body, slow: true });
  }

  /** From a ZIP file that is here. */
  upload(runnerId: string, zip: Upload, options: InstallOptions = {}): Promise<Plugin> {
    return this.#transport.json("POST", route("runners", runnerId, "plugin-uploads"), {
      upload: { content: zip, type: "application/zip" },
      query: {
        subdirectory: options.subdirectory ?? undefined,
        replace: options.replace ?? undefined,
      },
    });
  }

  setEnabled(runnerId: string, name: string, enabled: boolean): Promise<Plugin> {
    const call = { body: { enabled }, repeatable: true };
    return this.#transport.json("PATCH", pluginsOf(runnerId, name), call);
  }

  /** Switches one of a plugin's MCP servers. */
  setServerEnabled(
    runnerId: string,
    name: string,
    server: string,
    enabled: boolean,
  ): Promise<Plugin> {
    const call = { body: { enabled }, repeatable: true };
    return this.#transport.json("PATCH", pluginsOf(runnerId, name, "servers", server), call);
  }

  /** Takes it again from where it was installed from. If that fails, it stays as it was. */
  reload(runnerId: string, name: string): Promise<Plugin> {
    return this.#transport.json("POST", pluginsOf(runnerId, name, "reload"), { slow: true });
  }

  async remove(runnerId: string, name: string): Promise<void> {
    await this.#transport.text("DELETE", pluginsOf(runnerId, name), { slow: true });
  }
}
