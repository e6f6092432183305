import { WriteStream } from "node:tty";
import { afterEach, expect, test, vi } from "vitest";
import { Output } from "../../cli/terminal.ts";

afterEach(() => vi.unstubAllEnvs());

test("colour is for terminals, and NO_COLOR turns it off", () => {
  for (const name of ["CI", "FORCE_COLOR", "NO_COLOR", "NODE_DISABLE_COLORS"])
    vi.stubEnv(name, undefined);
  vi.stubEnv("TERM", "xterm-256color");
  const red = (isTTY) =>
    new Output({ isTTY, hasColors: WriteStream.prototype.hasColors }).style.red("x");
  expect([red(true), red(false)]).toEqual(["\u001b[31mx\u001b[39m", "x"]);
  vi.stubEnv("NO_COLOR", "1");
  expect(red(true)).toBe("x");
});
