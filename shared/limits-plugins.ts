import { KIB, MIB } from "./limits.ts";

/** Plugins on one machine. All are read at each start of an agent. */
export const MAX_PLUGINS = 100;
/** A plugin's files, unpacked, and what git may download for one. Room for a bundled MCP server. */
export const MAX_PLUGIN_BYTES: number = 100 * MIB;
/** Files, folders and links in a plugin, or in the archive or repository that holds it. */
export const MAX_PLUGIN_FILES = 20_000;
/** An uploaded ZIP. It crosses the runner's control socket, which starts agents too. */
export const MAX_PLUGIN_UPLOAD_BYTES: number = 32 * MIB;
/** What one question carries of an upload. In base64 it is well within a frame. */
export const PLUGIN_PIECE_BYTES: number = 256 * KIB;
/** Installs and uploads under way on one machine. Each may take a plugin's size on disk, thrice. */
export const MAX_PLUGIN_INSTALLS = 4;
/** How long git may take to fetch a plugin. */
export const PLUGIN_FETCH_SECONDS = 120;
/** A manifest, a SKILL.md or a command. The last two become a prompt. */
export const MAX_DEFINITION_BYTES: number = 256 * KIB;
/** Their YAML front matter, which is parsed while an agent's start waits. */
export const MAX_FRONT_MATTER_BYTES: number = 16 * KIB;
/** Files and folders looked at in one search for skills, commands or a manifest. */
export const MAX_SEARCHED_ENTRIES = 2000;
/** What is kept of a description. The Agent Skills format's own limit. */
export const MAX_DESCRIPTION_LENGTH = 1024;
/** All the lists in one answer about skills or plugins, which must fit a runner's frame. */
export const MAX_LISTING_BYTES: number = 900 * KIB;
