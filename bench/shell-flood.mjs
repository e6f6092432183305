// What `yes` in a watched terminal costs: the delay of a turn, and memory, against a quiet shell.
// Also how long attaching takes when the shell's host is frozen.
//
//   npm run bench:shell
import { execFileSync } from "node:child_process";
import { cpus } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { runnerImport } from "vite";

const ROUNDS = 6;
const ROUND_MS = 5000;
const MAX_DELAY_RATIO = 2;
const MAX_MEMORY_RATIO = 1.5;

/** Node 20 cannot run TypeScript, so Vite loads it. */
async function load(name) {
  return (await runnerImport(fileURLToPath(new URL(`../${name}.ts`, import.meta.url)))).module;
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

const { Stack } = await load("test/support/stack");
const { processes } = await load("runner/system/processes");
const stack = await Stack.start({ config: { allow: ["shell"] } });
const terminals = [];
try {
  const { shell } = stack.client;
  const { session_id: id } = await stack.client.create({ harness: "scripted" });
  let [onEnd, onOutput, received, produced] = [() => {}, () => {}, 0, 0];
  const session = stack.follow(id, {
    onEvents: (events) => events.some(({ type }) => type === "turn_completed") && onEnd(),
  });
  const turn = () =>
    Promise.all([new Promise((resolve) => (onEnd = resolve)), session.send("hello")]);
  await turn();
  await shell.run(id, { command: "true" });
  const reading = shell.terminal(id, {
    onOutput(data) {
      received += data.length;
      onOutput();
    },
  });
  terminals.push(reading, shell.terminal(id, { onOutput: () => new Promise(() => {}) }));

  const pids = {
    host: stack.shellHostOf({ id }).pid,
    runner: stack.runner.child.pid,
    server: processes.all().find(({ parent }) => parent === stack.server.child.pid).pid,
  };
  const megabytes = (pid) => Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)])) / 1024;
  async function turnsFor(ms) {
    const times = [];
    for (const until = Date.now() + ms; Date.now() < until; await sleep(50))
      times.push(await timed(turn));
    return times;
  }

  const [quiet, flooded, memory, echoes] = [[], [], [], []];
  for (let round = 0; round < ROUNDS; round += 1) {
    quiet.push(...(await turnsFor(ROUND_MS)));
    const flood = await shell.run(id, { command: "yes", wait_for_seconds: 0 });
    flooded.push(...(await turnsFor(ROUND_MS)));
    memory.push(Object.values(pids).map(megabytes));
    await shell.interrupt(id, flood.command_generation);
    produced += (await shell.read(id, flood.execution_id, { wait_for_seconds: 10 })).next_cursor;
  }
  await sleep(1000);
  for (let key = 0; key < 40; key += 1, await sleep(50)) {
    const echo = new Promise((resolve) => (onOutput = resolve));
    echoes.push(await timed(() => Promise.all([echo, reading.type("x")])));
  }
  process.kill(pids.host, "SIGSTOP");
  const frozen = await timed(() => shell.attach(id));

  const delay = median(flooded) / median(quiet);
  const growth = memory.at(-1).map((last, at) => last / memory[1][at]);
  const ms = (value) => `${value.toFixed(1)} ms`;
  console.log(`${cpus().length} cores, ${cpus()[0].model}, Node ${process.version}`);
  console.log(
    `A turn: ${ms(median(quiet))} quiet, ${ms(median(flooded))} under yes (${delay.toFixed(2)}×)`,
  );
  for (const [at, name] of Object.keys(pids).entries()) {
    const sizes = memory.map((round) => round[at].toFixed(0)).join(", ");
    console.log(
      `The ${name} after each round: ${sizes} MB (last / second: ${growth[at].toFixed(2)}×)`,
    );
  }
  console.log(`Characters: ${produced} printed, ${received} sent to the terminal that kept up`);
  console.log(`A key's echo: ${ms(median(echoes))}. Attaching to a frozen host: ${ms(frozen)}`);
  process.exitCode = delay <= MAX_DELAY_RATIO && Math.max(...growth) <= MAX_MEMORY_RATIO ? 0 : 1;
} finally {
  for (const terminal of terminals) terminal.close();
  await stack.stop();
}
