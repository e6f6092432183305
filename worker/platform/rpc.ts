import { type ErrorBody, LonglineError } from "../../shared/errors.ts";

/** A thrown error loses its class on the way out of an object, so refusals travel as values. */
export type Outcome = { value: unknown } | { refusal: ErrorBody };

export interface ObjectStub {
  invoke(method: string, args: unknown[]): Promise<Outcome>;
  fetch(url: string, init: RequestInit): Promise<Response>;
}

export type Remote<Calls> = {
  [Method in keyof Calls]: Calls[Method] extends (...args: infer Args) => infer Result
    ? (...args: Args) => Promise<Awaited<Result>>
    : never;
};

/** An object's calls as local async methods. Each takes a new stub, as one that failed stays broken. */
export function remote<Calls>(stub: () => Pick<ObjectStub, "invoke">): Remote<Calls> {
  return new Proxy({} as Remote<Calls>, {
    get:
      (_, method: string) =>
      async (...args: unknown[]) => {
        const outcome = await stub().invoke(method, args);
        if ("refusal" in outcome) throw LonglineError.from(outcome.refusal);
        return outcome.value;
      },
  });
}

/** The object's side of `remote`. */
export async function serve(groups: object[], method: string, args: unknown[]): Promise<Outcome> {
  const calls = groups.find((group) => method in group) ?? {};
  try {
    return { value: await Reflect.apply(Reflect.get(calls, method), calls, args) };
  } catch (error) {
    if (error instanceof LonglineError) return { refusal: error.body };
    throw error;
  }
}
