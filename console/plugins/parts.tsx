import type { ReactNode } from "react";
import type { PluginCommand } from "../../shared/client/index.ts";
import { Banner } from "../ui/banner.tsx";

/** A command as a person would type it. */
export function Usage({ of, unused }: { of: PluginCommand; unused?: boolean }): ReactNode {
  return (
    <span className="usage-line" data-unused={unused}>
      /{of.name} {of.hint && <span className="muted">{of.hint}</span>}
    </span>
  );
}

export function Truncated({ of }: { of: { truncated: boolean } }): ReactNode {
  return of.truncated && <Banner tone="warning">There is more than can be listed here.</Banner>;
}
