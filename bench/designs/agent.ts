import { fileURLToPath } from "node:url";

/** Every design is fed by this same program. */
export const AGENT = fileURLToPath(
  new URL("../../test/support/scripted-agent.mjs", import.meta.url),
);

export const promptFor = (step) => JSON.stringify([{ stamped: step }]);
