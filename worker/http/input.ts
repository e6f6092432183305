import type { z } from "zod";
import { LonglineError, messageOf, tooLarge } from "../../shared/errors.ts";
import { isTooDeep } from "../../shared/json.ts";
import { MAX_JSON_DEPTH, MAX_NAME_LENGTH } from "../../shared/limits.ts";
import { describeProblem, Uuid } from "../../shared/schema/primitives.ts";
import { shorten } from "../../shared/text.ts";
import { atMost } from "../platform/streams.ts";

export function validate<Value>(schema: z.ZodType<Value>, input: unknown): Value {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  throw new LonglineError("InvalidRequest", describeProblem(result.error));
}

/** A path parameter is a UUID, unless its route gives it a schema. */
export function validateParam(name: string, text: string, schema?: z.ZodType<string>): string {
  const result = (schema ?? Uuid).safeParse(text);
  if (result.success) return result.data;
  const problem = schema ? `is not valid (${describeProblem(result.error)})` : "is not a UUID";
  throw new LonglineError(
    "InvalidRequest",
    `${name}: "${shorten(text, MAX_NAME_LENGTH)}" ${problem}.`,
  );
}

/** A body that is not JSON. One that says it is too large is refused before any of it is read. */
export function uploadOf(
  request: Request,
  what: string,
  maxBytes: number,
): ReadableStream<Uint8Array> {
  if (Number(request.headers.get("content-length")) > maxBytes) throw tooLarge(what, maxBytes);
  return request.body ?? new Blob([]).stream();
}

/** Such a body's bytes as they arrive, whether or not it told the truth about its size. */
export function readUpload(
  request: Request,
  what: string,
  maxBytes: number,
): AsyncIterable<Uint8Array> {
  return atMost(uploadOf(request, what, maxBytes), maxBytes, what);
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
