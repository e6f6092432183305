import { type Clock, systemClock, Timer } from "../../shared/clock.ts";

/** What `work` gives, or after `ms` an error with this message. The work itself is not stopped. */
export function within<Value>(
  ms: number,
  work: Promise<Value>,
  message: string,
  clock: Clock = systemClock,
): Promise<Value> {
  const timer = new Timer(clock);
  const deadline = new Promise<never>((_, reject) =>
    timer.set(ms, () => reject(new Error(message))),
  );
  return Promise.race([work, deadline]).finally(() => timer.clear());
}
