import { expect, onTestFinished, test, vi } from "vitest";
import { UPLOAD_PAUSE_MS } from "../../../shared/limits.ts";
import { atMost } from "../../../worker/platform/streams.ts";

test("an upload that stops arriving is given up, however long a steady one takes", async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  async function* slowThenSilent() {
    for (let piece = 0; piece < 3; piece += 1) {
      await new Promise((resolve) => setTimeout(resolve, UPLOAD_PAUSE_MS - 1));
      yield new Uint8Array(1);
    }
    await new Promise(() => undefined);
  }
  let pieces = 0;
  const reading = (async () => {
    for await (const _ of atMost(slowThenSilent(), 10, "An attachment")) pieces += 1;
  })().catch((error) => error.message);
  await vi.advanceTimersByTimeAsync(4 * UPLOAD_PAUSE_MS);
  expect([pieces, await reading]).toEqual([3, "An attachment stopped arriving. Send it again."]);
});
