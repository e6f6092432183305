import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { downloadedPrograms } from "../../../runner/config/download.ts";
import { awaitLock } from "../../../runner/system/lock.ts";

test("a download that is given up while it waits for another never starts npx", async () => {
  const folder = mkdtempSync(join(tmpdir(), "longline-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "npx"), "#!/bin/sh\n: > ran\n", { mode: 0o755 });
  const launch = { kind: "download", packages: ["agent@1"], program: "agent" };
  const download = { launch, folder, env: { PATH: folder }, onProgress: () => undefined };
  const [release, wanted] = [
    await awaitLock(join(folder, "agent@1.json"), 100),
    new AbortController(),
  ];

  const waiting = downloadedPrograms({ ...download, signal: wanted.signal });
  wanted.abort();
  release();
  await expect(waiting).rejects.toMatchObject({ name: "AbortError" });
  expect(existsSync(join(folder, "ran"))).toBe(false);

  await expect(downloadedPrograms(download)).rejects.toThrow("did not provide the program");
  expect(existsSync(join(folder, "ran"))).toBe(true);
});
