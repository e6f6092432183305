import { OpenAPIRegistry } from "@asteasolutions/zod-to-openapi";
import { type Context, Hono } from "hono";
import { TrieRouter } from "hono/router/trie-router";
import { z } from "zod";
import { LonglineError } from "../../shared/errors.ts";
import type { Grant } from "../../shared/grants.ts";
import { MAX_BODY_BYTES, MAX_PUBLIC_BODY_BYTES } from "../../shared/limits.ts";
import { ErrorAnswer, Uuid } from "../../shared/schema/primitives.ts";
import type { Env } from "../env.ts";
import { standingOf } from "../platform/entrant.ts";
import { needsGrant, noSuchSession } from "../session/refusals.ts";
import { authenticate, type Caller, requireCommissioned } from "./auth.ts";
import { readBody, requireStatedWithin, validate, validateParam } from "./input.ts";
import { sessionExists } from "./known-objects.ts";
import { RateLimit } from "./rate-limit.ts";

export interface AppEnv {
  Bindings: Env;
  /** `admitted` is set once a caller has been let in to a route. */
  Variables: { admitted?: true };
}

/**
 * Who may call a route: anybody, any signed-in caller, one who holds a grant, or a machine with
 * its own kind of token, which the route's object verifies. Every route states one.
 */
export type Access = "public" | "signed_in" | Grant | `${"runner" | "keeper" | "mcp"}_token`;

interface Route<Path extends string, Allowed extends Access, Query, Body, Answer> {
  method: "get" | "post" | "put" | "patch" | "delete";
  /** With `{name}` for each parameter. */
  path: Path;
  summary: string;
  access: Allowed;
  /** Set if a share link to the session `{id}` may call it too. No other route takes one. */
  shared?: true;
  /** The parameters that are not UUIDs. */
  params?: Record<string, z.ZodType<string>>;
  query?: z.ZodObject & z.ZodType<Query>;
  body?: z.ZodType<Body>;
  /** The media type of a body that is not JSON. The route reads it, and bounds it, itself. */
  upload?: string;
  status?: 101 | 200 | 201 | 202 | 204;
  answer?: z.ZodType<Answer>;
}

type ParamsOf<Path> = Path extends `${string}{${infer Name}}${infer Rest}`
  ? Name | ParamsOf<Rest>
  : never;

export interface Call<Path, Allowed, Query, Body> {
  request: Request;
  env: Env;
  caller: Allowed extends "signed_in" | Grant ? Caller : null;
  params: Record<ParamsOf<Path>, string>;
  query: Query;
  body: Body;
}

const BYTES = { type: "string", format: "binary" } as const;

const ONE_SESSION = "/assistant/sessions/{id}";

/** The HTTP API. One description of a route gives its access check, validation and OpenAPI entry. */
export class Api {
  /** The default router compiles every route during the first request. */
  readonly hono = new Hono<AppEnv>({ router: new TrieRouter() });
  readonly registry = new OpenAPIRegistry();
  readonly #rateLimit = new RateLimit();

  route<Path extends string, Allowed extends Access, Query, Body, Answer = void>(
    route: Route<Path, Allowed, Query, Body, Answer>,
    handle: (call: Call<Path, Allowed, Query, Body>) => Promise<NoInfer<Answer> | Response>,
  ): void {
    this.#document(route);
    this.hono.on(route.method, route.path.replace(/\{(\w+)\}/g, ":$1"), async (c) => {
      const { env, req } = c;
      // Nothing of a body is read before its sender is known.
      const caller = await this.#admit(c, route);
      const maxBytes = route.access === "public" ? MAX_PUBLIC_BODY_BYTES : MAX_BODY_BYTES;
      if (!route.upload) requireStatedWithin(req.raw, "A body", maxBytes);
      const params = Object.fromEntries(
        Object.entries<string>(req.param()).map(([name, id]) => [
          name,
          validateParam(name, id, route.params?.[name]),
        ]),
      );
      const query = route.query && validate<Query>(route.query, req.query());
      const body = route.body && validate(route.body, await readBody(req.raw, maxBytes));
      const session = route.path.startsWith(ONE_SESSION) && params.id;
      if (caller && session && !(await sessionExists(env, caller.subject, session)))
        throw noSuchSession();
      const call = { request: req.raw, env, caller, params, query, body };
      const answer = await handle(call as Call<Path, Allowed, Query, Body>);
      if (answer instanceof Response) return answer;
      const status = route.status ?? 200;
      return status === 204 ? c.body(null, 204) : Response.json(answer, { status });
    });
  }

  async #admit(
    c: Context<AppEnv>,
    { access, shared }: { access: Access; shared?: true },
  ): Promise<Caller | null> {
    if (access === "public") return null;
    requireCommissioned(c.env);
    if (access.endsWith("_token")) return null;
    const caller = await authenticate(c.req.raw, c.env);
    if (
      caller.session !== null &&
      !(shared && c.req.param("id")?.toLowerCase() === caller.session)
    ) {
      throw new LonglineError("Forbidden", "A share link can only read its own session.");
    }
    // Viewers, and each session's guests, have their own bucket, so they cannot lock the operator out.
    this.#rateLimit.take(`${caller.subject}/${caller.session ?? standingOf(caller)}`, Date.now());
    if (access !== "signed_in") requireGrant(caller, access as Grant, "make this request");
    c.set("admitted", true);
    return caller;
  }

  #document(route: Route<string, Access, unknown, unknown, unknown>): void {
    const {
      method,
      path,
      summary,
      access,
      params,
      query,
      body,
      upload,
      status = 200,
      answer,
    } = route;
    const names = Array.from(path.matchAll(/\{(\w+)\}/g), ([, name = ""]) => [
      name,
      params?.[name] ?? Uuid,
    ]);
    this.registry.registerPath({
      method,
      path,
      summary,
      "x-access": access,
      "x-shared": route.shared ?? false,
      security: access === "public" ? [] : [{ bearer: [] }],
      request: {
        params: z.object(Object.fromEntries(names)),
        ...(query && { query }),
        ...(body && { body: asJson(body) }),
        ...(upload && { body: { content: { [upload]: { schema: BYTES } } } }),
      },
      responses: {
        [status]: { description: "Success.", ...(answer && asJson(answer)) },
        default: { description: "A refusal.", ...asJson(ErrorAnswer) },
      },
    });
  }
}

function asJson(schema: z.ZodType): { content: { "application/json": { schema: z.ZodType } } } {
  return { content: { "application/json": { schema } } };
}

export function requireGrant(caller: Caller, grant: Grant, toDo: string): void {
  if (!caller.grants.includes(grant)) throw needsGrant(grant, toDo);
}

/** A whole number in a query string. */
export function queryInt(min: number, max: number = Number.MAX_SAFE_INTEGER): z.ZodType<number> {
  // Coercion alone would read an empty value as 0.
  return z.preprocess(
    (text) => (/^-?\d+$/.test(String(text)) ? Number(text) : text),
    z.int().min(min).max(max),
  );
}

/** The query of a list that is paged by a cursor. A limit above the most is lowered to it. */
export function paging(
  usual: number,
  most: number,
): { limit: z.ZodType<number>; before: z.ZodType<number | undefined> } {
  return {
    limit: queryInt(1)
      .default(usual)
      .transform((limit) => Math.min(limit, most)),
    before: queryInt(0).optional(),
  };
}
