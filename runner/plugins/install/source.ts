import { existsSync, statSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import querystring from "node:querystring";
import { LonglineError } from "../../../shared/errors.ts";
import type { InstallPlugin, PluginSource } from "../../../shared/schema/plugins.ts";
import { expandHome } from "../../system/files.ts";

const GIT_URL = /^((https?|ssh|git):\/\/[\w[]|file:\/\/\/|\w[\w.-]*@\w[\w.-]*:[\w/~])/;
/** What a browser's address bar holds for a folder in a repository there. */
const GITHUB_FOLDER = /^(https:\/\/github\.com\/[^/]+\/[^/]+)\/tree\/(\w[\w.+-]*)(?:\/(.*))?$/;

function refused(message: string): LonglineError {
  return new LonglineError("InvalidRequest", message);
}

/** What a person typed, as one of the kinds of source. */
export function parseSource(asked: InstallPlugin): PluginSource {
  const typed = asked.source.trim();
  const given = { ref: asked.ref ?? null, commit: null, subdirectory: asked.subdirectory ?? null };
  if (GIT_URL.test(typed)) return gitSource({ ...given, kind: "git", location: typed }, typed);
  const path = expandHome(typed);
  if (!isAbsolute(path)) {
    throw refused(
      "source: expected the full path of a directory or a ZIP file on the machine, or a git URL " +
        "that starts with https://, http://, ssh://, git://, file:/// or user@host:.",
    );
  }
  if (given.ref !== null) {
    throw refused("ref: only a git URL has one. For a repository on the machine, use file://.");
  }
  const stats = existsSync(path) ? statSync(path) : null;
  if (!stats?.isDirectory() && !stats?.isFile()) {
    throw refused(`source: the machine has no directory or ZIP file at ${path}.`);
  }
  return { ...given, kind: stats.isDirectory() ? "directory" : "zip", location: resolve(path) };
}

function gitSource(source: PluginSource, url: string): PluginSource {
  if (/\.zip$/i.test(url)) {
    throw refused(
      "source: Longline does not download ZIP files. Download it, and install the file.",
    );
  }
  const [, location, ref, folder] = GITHUB_FOLDER.exec(url) ?? [];
  if (!location || !ref) return source;
  const subdirectory = source.subdirectory ?? (folder ? querystring.unescape(folder) : null);
  return { ...source, location, ref: source.ref ?? ref, subdirectory };
}
