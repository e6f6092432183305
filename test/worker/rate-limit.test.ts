import { expect, test } from "vitest";
import { REQUEST_BURST, REQUESTS_PER_SECOND } from "../../shared/limits.ts";
import { RateLimit } from "../../worker/http/rate-limit.ts";

test("an operator gets a burst, then the steady rate, and others are not affected", () => {
  const limit = new RateLimit();
  const take = (count, now) => {
    for (let taken = 0; taken < count; taken += 1) limit.take("busy", now);
  };
  take(REQUEST_BURST, 0);
  expect(() => take(1, 0)).toThrow(
    expect.objectContaining({ status: 429, message: expect.stringContaining("200 a second") }),
  );
  limit.take("quiet", 0);
  take(REQUESTS_PER_SECOND, 1000);
  expect(() => take(1, 1000)).toThrow(/200 a second/);
});
