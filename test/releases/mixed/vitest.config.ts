import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/releases/mixed/*.test.ts"],
    silent: "passed-only",
    // Tests wait for conditions. These only end a test that has already failed, or a stuck install.
    testTimeout: 180_000,
    hookTimeout: 600_000,
  },
});
