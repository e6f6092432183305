// How long file suggestions take in a repository of 100,000 files, through a real server and runner.
//
//   npm run bench:suggestions
import { execFileSync } from "node:child_process";
import { cpus } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { runnerImport } from "vite";

const FILES = 100_000;
const TARGET_MS = 100;
/** Long enough for the index to go stale and be listed again while it is being searched. */
const TYPING_MS = 30_000;
const KEYSTROKE_MS = 60;
const WORDS = `account api auth billing build cache client config core data editor event export
  format graph index layout model network order parser payment query render report router schema
  search server session storage stream theme token user view widget worker`.split(/\s+/);
const QUERIES = [
  "sessionstorage",
  "packages/billing/src",
  "usrvw.tsx",
  "render theme test",
  "eeeeee",
  "no-such-file",
];

/** Node 20 cannot run TypeScript, so Vite loads it. */
async function support(name) {
  const path = fileURLToPath(new URL(`../test/support/${name}.ts`, import.meta.url));
  return (await runnerImport(path)).module;
}

function pathOf(n) {
  const word = (every) => WORDS[Math.floor(n / every) % WORDS.length];
  const ending = ["ts", "tsx", "test.ts", "css", "md"][n % 5];
  return `packages/${word(2700)}/src/${word(70)}/${word(1)}-${word(3)}-${n % 70}.${ending}`;
}

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

function summarize(times) {
  const sorted = times.toSorted((a, b) => a - b);
  const at = (share) => Number(sorted[Math.floor(share * (sorted.length - 1))].toFixed(1));
  return { requests: times.length, median: at(0.5), p95: at(0.95), p99: at(0.99), worst: at(1) };
}

/** Types each query a letter at a time, with a request that does no work beside each search. */
async function type(search, idle) {
  const times = { warm: [], idle: [] };
  for (const end = Date.now() + TYPING_MS; Date.now() < end; ) {
    for (const query of QUERIES) {
      for (let letters = 0; letters <= query.length; letters += 1) {
        times.warm.push(await timed(() => search(query.slice(0, letters))));
        times.idle.push(await timed(idle));
        await sleep(KEYSTROKE_MS);
      }
    }
  }
  return times;
}

const [{ Stack }, { Repository }] = [await support("stack"), await support("repository")];
const stack = await Stack.start();
try {
  const files = Object.fromEntries(Array.from({ length: FILES }, (_, n) => [pathOf(n), ""]));
  const repository = Repository.create(stack.workspace, files);
  const [{ id }] = (await stack.client.describe()).runners;
  const search = (query) => stack.client.workspace.suggest(id, { workdir: repository.path, query });
  const memory = () => Number(execFileSync("ps", ["-o", "rss=", stack.runner.child.pid])) / 1024;

  const before = memory();
  const cold = await timed(() => search("a"));
  const last = pathOf(FILES - 1);
  if ((await search(last)).items[0]?.path !== last) throw new Error(`${last} was not found.`);
  const times = await type(search, () => stack.client.browse(id));
  const [warm, idle] = [summarize(times.warm), summarize(times.idle)];

  console.log(`${Object.keys(files).length} files; ${cpus().length} × ${cpus()[0].model}`);
  console.table({ "warm search (ms)": warm, "bare round trip (ms)": idle });
  console.log(
    `First search: ${cold.toFixed(0)} ms, ${(cold / warm.median).toFixed(0)} × a warm one`,
  );
  console.log(`A warm search is ${(warm.median / idle.median).toFixed(1)} × a bare round trip`);
  console.log(`The runner grew by ${(memory() - before).toFixed(0)} MiB`);
  console.log(`Over ${TARGET_MS} ms: ${times.warm.filter((ms) => ms > TARGET_MS).length} searches`);
} finally {
  await stack.stop();
}
