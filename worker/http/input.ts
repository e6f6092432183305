import type { z } from "zod";
import { LonglineError, messageOf } from "../../shared/errors.ts";
import { isTooDeep } from "../../shared/json.ts";
import { MAX_JSON_DEPTH, MAX_NAME_LENGTH } from "../../shared/limits.ts";
import { describeProblem, Uuid } from "../../shared/schema/primitives.ts";
import { shorten } from "../../shared/text.ts";

export function validate<Value>(schema: z.ZodType<Value>, input: unknown): Value {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  throw new LonglineError("InvalidRequest", describeProblem(result.error));
}

/** Every path parameter is a UUID. */
export function validateId(name: string, text: string): string {
  const result = Uuid.safeParse(text);
  if (result.success) return result.data;
  const sent = shorten(text, MAX_NAME_LENGTH);
  throw new LonglineError("InvalidRequest", `${name}: "${sent}" is not a UUID.`);
}

/** The body as JSON, whatever its stated type. No body is an empty object. */
export async function readBody(request: Request): Promise<unknown> {
  const text = await request.text();
  let body: unknown;
  try {
    body = text.trim() === "" ? {} : JSON.parse(text);
  } catch (error) {
    throw new LonglineError("InvalidRequest", `The body is not JSON: ${messageOf(error)}`);
  }
  if (!isTooDeep(body)) return body;
  throw new LonglineError("TooLarge", `JSON is limited to ${MAX_JSON_DEPTH} levels of nesting.`);
}
