import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import querystring from "node:querystring";
import { CATALOGUE, traitsOf } from "../../shared/catalogue.ts";
import { parseJson } from "../../shared/json.ts";
import type { Config } from "./config.ts";

export type Variables = Record<string, string>;

/** What any program needs. A final `*` matches any ending. */
const BASE = [
  ...["PATH", "HOME", "USER", "LOGNAME", "SHELL", "TERM"],
  ...["XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", "XDG_RUNTIME_DIR"],
  ...["LANG", "LANGUAGE", "LC_*", "TZ"],
  ...["TMPDIR", "TMP", "TEMP"],
  ...["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"].flatMap((it) => [it, it.toLowerCase()]),
  ...["SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE"],
  "SSH_AUTH_SOCK",
];

export const SECRET_NAME =
  /KEY|TOKEN|SECRET|PASSW|CREDENTIAL|COOKIE|HEADERS|(^|_)(AUTH|PASS|PAT)$/i;
const URL_PASSWORD = /:\/\/[^/:@\s]*:([^/@\s]+)@/g;
/** Anything shorter is no credential, and masking it would spoil ordinary text. */
const SHORTEST_SECRET = 8;

function pick(source: NodeJS.ProcessEnv, patterns: readonly string[]): Variables {
  const wanted = (name: string): boolean =>
    patterns.some((it) => (it.endsWith("*") ? name.startsWith(it.slice(0, -1)) : name === it));
  const found = Object.entries(source).filter(([name, value]) => value && wanted(name));
  return Object.fromEntries(found) as Variables;
}

/** The environment of a keeper, a shell's host or git. */
export function baseEnvironment(source: NodeJS.ProcessEnv): Variables {
  return pick(source, BASE);
}

/** For a download: npm's own settings say where packages come from. */
export function npmEnvironment(source: NodeJS.ProcessEnv): Variables {
  const settings = ["registry", "userconfig", "cache", "cafile"].map((it) => `npm_config_${it}`);
  return pick(source, [...BASE, ...settings, ...settings.map((it) => it.toUpperCase())]);
}

/** What a service must be given in order to run agents as this shell would. */
export function serviceEnvironment(source: NodeJS.ProcessEnv, config: Config): Variables {
  const catalogue = [...CATALOGUE.values()].flatMap(({ variables = [] }) => variables);
  const accounts = Object.values(config.harnesses).flatMap((harness) =>
    Object.values(harness.accounts),
  );
  const named = [...config.pass_env, ...accounts.flatMap(({ env }) => Object.values(env))];
  // These belong to one login or one terminal, and would be stale by the next.
  const { TERM, SSH_AUTH_SOCK, XDG_RUNTIME_DIR, TMPDIR, ...lasting } = pick(source, [
    ...BASE,
    ...catalogue,
    ...named,
  ]);
  return lasting;
}

/** For a checker, a shell, or an MCP server under test. */
export function toolEnvironment(source: NodeJS.ProcessEnv, config: Config): Variables {
  return pick(source, [...BASE, ...config.pass_env]);
}

/** A harness's whole environment, built from nothing, and the values in it that must be masked. */
export function harnessEnvironment(
  source: NodeJS.ProcessEnv,
  config: Config,
  harness: string,
  account: string | null,
): { env: Variables; secrets: string[] } {
  const traits = traitsOf(harness);
  const inherited = pick(source, [...BASE, ...(traits.variables ?? []), ...config.pass_env]);
  const mapping = (account && config.harnesses[harness]?.accounts[account]?.env) || {};
  const mapped = Object.entries(mapping).map(([name, from]) => [name, source[from] ?? ""]);
  const env: Variables = { ...inherited, ...Object.fromEntries(mapped) };
  return { env, secrets: secretsOf(env, mapping) };
}

/** The values to mask in what a program with these variables prints. `sources` gives their other names. */
export function secretsOf(env: Variables, sources: Variables = {}): string[] {
  return Object.entries(env)
    .flatMap(([name, value]) => secretsIn([name, sources[name] ?? ""], value))
    .filter(isMaskable);
}

export function isMaskable(secret: string): boolean {
  return secret.length >= SHORTEST_SECRET;
}

/** Adds a local URL's host to NO_PROXY, since no proxy can reach it. */
export function bypassingProxy(env: Variables, url: string): Variables {
  if (!Object.keys(env).some((name) => /^(https?|all)_proxy$/i.test(name))) return env;
  const hosts = [env.no_proxy ?? env.NO_PROXY, new URL(url).hostname].filter(Boolean).join(",");
  return { ...env, no_proxy: hosts, NO_PROXY: hosts };
}

/** The value of a variable named like a credential, unless it names a file; and a URL's password. */
function secretsIn(names: string[], value: string): string[] {
  const isFile = isAbsolute(value) && existsSync(value);
  const named = names.some((name) => SECRET_NAME.test(name)) && !isFile;
  const passwords = Array.from(value.matchAll(URL_PASSWORD), ([, password = ""]) => password);
  return [
    ...(named ? [value] : []),
    ...new Set(passwords.flatMap((password) => [password, querystring.unescape(password)])),
    ...secretFields(parseJson(value)),
  ];
}

/** Some agents take their whole config, or their stored login, as JSON in one variable. */
function secretFields(json: unknown): string[] {
  return Object.entries(typeof json === "object" ? (json ?? {}) : {}).flatMap(([key, value]) => {
    if (typeof value !== "string") return secretFields(value);
    return SECRET_NAME.test(key) || /^(access|refresh|authorization)$/i.test(key) ? value : [];
  });
}
