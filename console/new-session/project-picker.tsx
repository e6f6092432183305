import type { ReactNode } from "react";
import { useStore } from "zustand";
import type { RunnerInfo } from "../../shared/client/index.ts";
import { isUnder } from "../../shared/files.ts";
import { persistedStore } from "../browser/persisted-store.ts";
import { DirectoryField } from "./directory-field.tsx";

/** By machine. It shares the new-session form's prefix, so that signing out forgets it too. */
const chosen = persistedStore<Record<string, string>>("new-session.projects", {});

/** The project directory that every tab is looking at. It starts as the machine's first root. */
export function useProject({ id, roots }: RunnerInfo): string {
  const path = useStore(chosen, (paths) => paths[id]);
  return path && roots.some((root) => isUnder(root, path)) ? path : (roots[0] ?? "");
}

export function ProjectPicker({ runner }: { runner: RunnerInfo }): ReactNode {
  return (
    <DirectoryField
      runner={runner}
      path={useProject(runner)}
      onChange={(path) => chosen.setState({ [runner.id]: path })}
    />
  );
}
