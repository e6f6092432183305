import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/package/*.test.ts"],
    testTimeout: 400_000,
    hookTimeout: 90_000,
    silent: "passed-only",
  },
});
