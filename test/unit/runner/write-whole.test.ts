import { chownSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { writeWhole } from "../../../runner/system/files.ts";

// Only root could make a file of another owner, so the refusal is simulated.
vi.mock("node:fs", async (original) => ({ ...(await original()), chownSync: vi.fn() }));

function fileWhoseChownFails(code) {
  const folder = mkdtempSync(join(tmpdir(), "longline-write-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = join(folder, "shared");
  writeFileSync(file, "old");
  chownSync.mockReset().mockImplementation(() => {
    throw Object.assign(new Error(code), { code });
  });
  return file;
}

test.each(["EPERM", "EINVAL"])("a file is saved though chown is refused with %s", (code) => {
  const file = fileWhoseChownFails(code);
  const { mode, gid } = statSync(file);
  writeWhole(file, "new");
  expect([readFileSync(file, "utf8"), statSync(file).mode]).toEqual(["new", mode]);
  expect(chownSync).toHaveBeenCalledWith(expect.any(String), -1, gid);
});

test("any other failure of chown leaves the file as it was", () => {
  const file = fileWhoseChownFails("EIO");
  expect(() => writeWhole(file, "new")).toThrow("was left as it was: EIO");
  expect(readFileSync(file, "utf8")).toBe("old");
});
