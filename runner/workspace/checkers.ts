import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, extname, join } from "node:path";
import spawn from "cross-spawn";
import { LonglineError } from "../../shared/errors.ts";
import { CHECKER_DEADLINE_MS, MAX_CHECKER_OUTPUT_BYTES } from "../../shared/limits.ts";
import type { AnswerOf, InputOf } from "../../shared/link/runner-link.ts";
import { shorten } from "../../shared/text.ts";
import { Masker } from "../acp/masker.ts";
import type { Config } from "../config/config.ts";
import { secretsOf, toolEnvironment, type Variables } from "../config/environment.ts";
import { EPOCH_VARIABLE, stopDescendants } from "../system/descendants.ts";

const FILE_PLACEHOLDER = "{file}";

/** Runs the checker that the config names for a document's extension, on a temporary copy of it. */
export async function checkDocument(
  config: Config,
  { workdir, path, text }: InputOf<"check_document">,
): Promise<AnswerOf<"check_document">> {
  const extension = extname(path).slice(1).toLowerCase();
  const command = Object.hasOwn(config.checkers, extension) && config.checkers[extension];
  if (!command) return null;
  const folder = await mkdtemp(join(tmpdir(), "longline-check-"));
  try {
    const file = join(
      folder,
      basename(path)
        .replace(/[^\w.-]/g, "_")
        .slice(-128),
    );
    await writeFile(file, text);
    const words = command.some((word) => word.includes(FILE_PLACEHOLDER))
      ? command.map((word) => word.replaceAll(FILE_PLACEHOLDER, () => file))
      : [...command, file];
    const env = toolEnvironment(process.env, config);
    const { passed, output } = await run(words, workdir, env);
    const named = new Masker(secretsOf(env)).text(output).replaceAll(file, () => path);
    return { command: command.join(" "), passed, output: shorten(named, MAX_CHECKER_OUTPUT_BYTES) };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function run(
  [program = "", ...args]: string[],
  cwd: string,
  env: Variables,
): Promise<{ passed: boolean; output: string }> {
  const mark = crypto.randomUUID();
  const child = spawn(program, args, {
    cwd,
    env: { ...env, [EPOCH_VARIABLE]: mark },
    stdio: ["ignore", "pipe", "pipe"],
    signal: AbortSignal.timeout(CHECKER_DEADLINE_MS),
  });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream?.setEncoding("utf8").on("data", (text: string) => {
      if (output.length <= 2 * MAX_CHECKER_OUTPUT_BYTES) output += text;
    });
  }
  try {
    const [code] = await once(child, "close");
    return { passed: code === 0, output: output || (code === 0 ? "" : `It exited with ${code}.`) };
  } catch (error) {
    const timedOut = error instanceof Error && error.name === "AbortError";
    const why = timedOut ? `took over ${CHECKER_DEADLINE_MS / 1000} s` : `could not run (${error})`;
    throw new LonglineError("HarnessFailed", `Nothing is known: the checker ${program} ${why}.`);
  } finally {
    await stopDescendants(mark, []);
  }
}
