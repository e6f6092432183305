import { join } from "node:path";
import { messageOf } from "../../shared/errors.ts";
import type { PLUGIN_QUESTIONS, Plugin } from "../../shared/schema/plugins.ts";
import type { Handlers } from "../../shared/schema/question.ts";
import { extensionsGate } from "../config/allowance.ts";
import type { Machine } from "../config/machine.ts";
import { forgetPluginSignIns } from "../mcp/changes.ts";
import { openLog } from "../system/log-file.ts";
import { Installer } from "./install/installer.ts";
import { InstalledPlugin } from "./store/installed-plugin.ts";
import { enablePluginServer } from "./store/plugin-servers.ts";
import { PluginStore } from "./store/plugin-store.ts";
import { pluginList, pluginView, skillList } from "./views.ts";

export function pluginHandlers(machine: Machine): Handlers<typeof PLUGIN_QUESTIONS> {
  const store = new PluginStore(machine.paths.plugins);
  const installer = new Installer(machine, store);
  const changing = extensionsGate(machine);
  installer.recover().catch((error) => {
    // Whoever next asks about plugins is told. The runner has other work to go on with.
    const log = openLog(join(machine.paths.root, "runner.log"));
    log("plugins_not_recovered", { reason: messageOf(error) });
  });

  function view(name: string): Plugin {
    store.require(name);
    return pluginView(new InstalledPlugin(store, name));
  }

  return {
    skills: ({ workdir }) => skillList(machine, machine.roots.resolve(workdir)),
    plugins: () => pluginList(store),
    plugin: ({ name }) => view(name),
    plugin_install: changing((asked) => installer.install(asked).then(view)),
    plugin_upload_piece: changing(async ({ upload_id, offset, data }) => {
      await installer.receive(upload_id, offset, Buffer.from(data, "base64"));
      return {};
    }),
    plugin_install_upload: changing((it) => installer.installUpload(it.upload_id, it).then(view)),
    plugin_reload: changing(({ name }) => installer.reload(name).then(view)),
    plugin_enable: changing(({ name, server, enabled }) => {
      if (server === null) store.change(name, () => ({ enabled }));
      else enablePluginServer(machine, name, server, enabled);
      return view(name);
    }),
    plugin_remove: changing(async ({ name }) => {
      const servers = new InstalledPlugin(store, name).servers();
      await store.remove(name);
      await forgetPluginSignIns(machine, name, servers);
      return {};
    }),
  };
}
