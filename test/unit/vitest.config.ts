import { defineConfig } from "vitest/config";

/** These run the source itself, so they need no build. */
export default defineConfig({
  test: {
    name: "unit",
    root: `${import.meta.dirname}/../..`,
    include: ["test/{unit,simulation}/**/*.test.ts"],
    silent: "passed-only",
    // Vitest would use one worker on two cores. This must match the root config, which includes this.
    maxWorkers: 3,
    // Tests wait for conditions. These only end a test that has already failed.
    testTimeout: 90_000,
    hookTimeout: 90_000,
  },
});
