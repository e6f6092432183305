import { call, dial, ORIGIN, send } from "./api.ts";

/** Bodies that pass validation, so that a request gets as far as its object. */
const BODIES = [
  [/turns$/, { text: "hello" }],
  [/pairings\/(find|confirm)$/, { code: "AAAA-AAAA" }],
  [/permissions/, { option_id: "once" }],
  [/config$/, { option_id: "model", value: "large" }],
];

/** Every operation under /assistant in the OpenAPI document, and each event route again as a socket. */
export async function documentedRoutes() {
  const { paths } = await (await send(`${ORIGIN}/openapi.json`)).json();
  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({
      name: `${method} ${path}`,
      method: method.toUpperCase(),
      path,
      access: operation["x-access"],
      shared: operation["x-shared"],
      socket: "101" in operation.responses,
      fields: Object.keys(
        operation.requestBody?.content["application/json"].schema.properties ?? {},
      ),
      query: (operation.parameters ?? []).filter((it) => it.in === "query").map((it) => it.name),
    })),
  );
  const upgraded = routes
    .filter(({ path }) => path.endsWith("/events"))
    .map((it) => ({ ...it, socket: true }));
  return [...routes, ...upgraded].filter(({ path }) => path.startsWith("/assistant"));
}

export function visit(route, { id, body, query = "?protocol=1", ...options }) {
  const filled = route.path
    .replace("{id}", id)
    .replace(/\{\w+\}/g, "00000000-0000-4000-8000-000000000000");
  const path = filled.slice("/assistant".length) + query;
  if (route.socket) return dial(path, options);
  const valid = BODIES.find(([pattern]) => pattern.test(route.path))?.[1];
  return call(route.method, path, route.method === "GET" ? undefined : (body ?? valid), options);
}
