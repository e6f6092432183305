import { defineConfig } from "vitest/config";
import { AGENTS } from "./agents.ts";

/** Tests wait for conditions. These only end a test that has already failed. */
const deadlines = { testTimeout: 180_000, hookTimeout: 90_000 };

export default defineConfig({
  test: {
    silent: "passed-only",
    reporters: "verbose",
    // An agent that is starting keeps a core busy.
    maxWorkers: 2,
    // Each agent takes every test in each-agent/, and those in the files of its own name.
    projects: Object.keys(AGENTS).map((harness) => ({
      test: {
        name: harness,
        include: ["each-agent/*.test.ts", `${harness}*.test.ts`],
        provide: { harness },
        ...deadlines,
      },
    })),
  },
});
