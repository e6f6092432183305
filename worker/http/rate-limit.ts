import { LonglineError } from "../../shared/errors.ts";
import { REQUEST_BURST, REQUESTS_PER_SECOND } from "../../shared/limits.ts";

/** A token bucket for each operator. It is in this isolate's memory, so it costs no storage. */
export class RateLimit {
  readonly #buckets = new Map<string, { left: number; at: number }>();

  take(subject: string, now: number): void {
    const bucket = this.#buckets.get(subject) ?? { left: REQUEST_BURST, at: now };
    const refill = (Math.max(0, now - bucket.at) / 1000) * REQUESTS_PER_SECOND;
    const left = Math.min(REQUEST_BURST, bucket.left + refill);
    if (left < 1) {
      const message = `Requests are limited to ${REQUESTS_PER_SECOND} a second. Try again shortly.`;
      throw new LonglineError("RateLimited", message);
    }
    this.#buckets.set(subject, { left: left - 1, at: now });
  }
}
