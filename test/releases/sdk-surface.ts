import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PROJECT } from "./releases.ts";

const TSC = "node_modules/.bin/tsc";

/** What a build's two SDK bundles export, and every call that a client has. */
export function sdkValues(build) {
  const names = [];
  for (const bundle of ["client", "node-client"]) {
    const sdk = build.sdk(bundle);
    const client = new sdk.Client({ url: "http://127.0.0.1" });
    const calls = Object.entries(client).flatMap(([group, calls]) =>
      membersOf(calls).map((name) => `client.${group}.${name}`),
    );
    const own = membersOf(client).map((name) => `client.${name}`);
    names.push(...[...Object.keys(sdk), ...own, ...calls].map((name) => `${bundle}: ${name}`));
  }
  return names;
}

function membersOf(object) {
  if (object === Object.prototype) return [];
  const names = Object.getOwnPropertyNames(object).filter((name) => name !== "constructor");
  return [...names, ...membersOf(Object.getPrototypeOf(object))];
}

/** The types that a build's SDK exports, and the members of its classes and interfaces, as `A.b`. */
export function sdkTypes({ root }) {
  execFileSync(join(root, TSC), ["-p", "tsconfig.types.json"], { cwd: root });
  const folder = join(root, "dist/types");
  const declared = readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith(".d.ts"))
    .flatMap((name) => namesIn(readFileSync(join(folder, name), "utf8")));
  const candidates = [...new Set(declared)];
  const hidden = missingTypes(root, candidates);
  return candidates.filter((name) => !hidden.includes(name));
}

function namesIn(declarations) {
  const pattern = /^export (?:declare )?(?:type (\w+)|(?:class|interface) (\w+).*\n((?: .*\n)*))/gm;
  return [...declarations.matchAll(pattern)].flatMap(([, alias, name, body = ""]) => {
    const members = [...body.matchAll(/^ {4}(?:readonly |get )?(\w+)[?:(<]/gm)];
    return [alias ?? name, ...members.map(([, member]) => `${name}.${member}`)];
  });
}

/** Those of these names that a program cannot get from `longline/client`, as the compiler sees it. */
export function missingTypes(root, names) {
  const { exports } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const entry = exports["./client"].node.types.replace(/^.\/dist\/types(.*)\.d\.ts$/, "$1.ts");
  const sdk = JSON.stringify(join(root, entry));
  const lines = names.map((each, at) => {
    const [name, member] = each.split(".");
    const importing = `import type { ${name} as T${at} } from ${sdk};`;
    return member ? `${importing} type M${at} = T${at}["${member}"];` : importing;
  });
  const folder = mkdtempSync(join(tmpdir(), "longline-sdk-"));
  try {
    const config = {
      extends: join(root, "tsconfig.json"),
      compilerOptions: { typeRoots: [join(root, "node_modules/@types")] },
      include: ["program.ts"],
    };
    writeFileSync(join(folder, "tsconfig.json"), JSON.stringify(config));
    writeFileSync(join(folder, "program.ts"), lines.join("\n"));
    const options = { cwd: folder, encoding: "utf8" };
    const { stdout, status } = spawnSync(join(PROJECT, TSC), ["--pretty", "false"], options);
    const refused = [...stdout.matchAll(/^program\.ts\((\d+),/gm)].map(([, at]) => names[at - 1]);
    if (status !== 0 && refused.length === 0) throw new Error(`tsc failed: ${stdout}`);
    return [...new Set(refused)];
  } finally {
    rmSync(folder, { recursive: true });
  }
}
