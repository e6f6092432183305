import type { ReactNode } from "react";
import type { Plugin, PluginCommand } from "../../shared/client/index.ts";
import { originOf } from "../../shared/presentation/plugin-words.ts";
import { Diagnostics } from "../content/diagnostics.tsx";
import { clockTime, relativeTo } from "../ui/format.ts";
import { Message } from "../ui/message.tsx";
import { Switch } from "../ui/switch.tsx";
import { Truncated, Usage } from "./parts.tsx";

interface PluginContentsProps {
  plugin: Plugin;
  editable: boolean;
  onServer(name: string, enabled: boolean): void;
}

export function PluginContents({ plugin, editable, onServer }: PluginContentsProps): ReactNode {
  const { path, source, author, installed_at } = plugin;
  return (
    <>
      <Diagnostics
        items={plugin.diagnostics.map((it) => ({ ...it, file: relativeTo(path, it.file) }))}
      />
      <Part title="Commands">{plugin.commands.map(described)}</Part>
      <Part title="Skills">{plugin.skills.map(described)}</Part>
      <Part title="MCP servers">
        {plugin.mcp_servers.map(({ name, target, enabled }) => (
          <li key={name} className="row">
            <div className="grow">
              <p>{name}</p>
              <p className="plugin-path muted">{relativeTo(path, target)}</p>
            </div>
            <Switch
              label={`Enable the server ${name}`}
              on={enabled}
              disabled={!editable}
              onChange={(on) => onServer(name, on)}
            />
          </li>
        ))}
      </Part>
      <Part title="Not supported">
        {plugin.unsupported.map(({ part, file, reason }) => (
          <li key={`${part} ${file}`}>
            <p className="plugin-part">
              {part} <span className="plugin-path muted">{file}</span>
            </p>
            <p className="muted small">
              <Message text={reason} />
            </p>
          </li>
        ))}
      </Part>
      <Truncated of={plugin} />
      <dl className="plugin-facts muted small">
        <Fact name="By" value={author} />
        <Fact name="From" value={source && originOf(source)} />
        <Fact name="Installed" value={installed_at && clockTime(installed_at)} />
        <Fact name="Files" value={path} />
      </dl>
    </>
  );
}

function described(command: PluginCommand): ReactNode {
  return (
    <li key={command.name}>
      <Usage of={command} />
      <p className="muted small">{command.description}</p>
    </li>
  );
}

function Part({ title, children }: { title: string; children: ReactNode[] }): ReactNode {
  if (children.length === 0) return null;
  return (
    <section className="plugin-section" aria-label={title}>
      <h3>{title}</h3>
      <ul className="rows bare-list">{children}</ul>
    </section>
  );
}

function Fact({ name, value }: { name: string; value: string | null }): ReactNode {
  if (value === null) return null;
  return (
    <>
      <dt>{name}</dt>
      <dd>{value}</dd>
    </>
  );
}
