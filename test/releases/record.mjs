// Node 20 cannot run TypeScript, so Vite loads the recorder.
import { fileURLToPath } from "node:url";
import { runnerImport } from "vite";

const [commit] = process.argv.slice(2);
if (!commit) throw new Error("Name the released commit: npm run record-release COMMIT");
const { module } = await runnerImport(fileURLToPath(new URL("recorder.ts", import.meta.url)));
await module.record(commit);
process.exit();
