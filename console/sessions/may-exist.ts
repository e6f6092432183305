import { UnreachableError } from "../../shared/client/index.ts";

/** For a request that makes a session. Its answer can be lost, and a second try would then make two. */
export function warnItMayExist(error: unknown): never {
  if (!(error instanceof UnreachableError)) throw error;
  const advice = "The session may have been made. Look in your list before you try again.";
  throw new UnreachableError(`${error.message} ${advice}`, { cause: error });
}
