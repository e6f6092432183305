import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/browser/**/*.test.ts"],
    silent: "passed-only",
    // Each file runs a server, a runner and a browser.
    maxWorkers: 2,
    // Tests wait for conditions. These only end a test that has already failed.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000 } },
  },
});
