import type { Context } from "hono";
import { routePath } from "hono/route";
import { LonglineError } from "../../shared/errors.ts";
import { MAX_BODY_BYTES, MAX_PUBLIC_BODY_BYTES, MAX_RESTORE_BYTES } from "../../shared/limits.ts";
import { log, stackOf } from "../platform/log.ts";
import { Api, type AppEnv } from "./api.ts";
import { presentsToken } from "./auth.ts";
import { drainBody } from "./input.ts";
import { addAttachmentRoutes } from "./routes/attachments.ts";
import { addCopyRoutes } from "./routes/copies.ts";
import { addShareRoutes, addTokenRoutes } from "./routes/credentials.ts";
import { addDescriptorRoutes } from "./routes/descriptor.ts";
import { addEventRoutes } from "./routes/events.ts";
import { addLibraryRoutes } from "./routes/library.ts";
import { addMachineRoutes } from "./routes/machines.ts";
import { addMcpRoute } from "./routes/mcp.ts";
import { addMcpServerRoutes } from "./routes/mcp-servers.ts";
import { addMetaRoutes } from "./routes/meta.ts";
import { addOperatorRoutes } from "./routes/operators.ts";
import { addPairingRoutes } from "./routes/pairings.ts";
import { addPluginRoutes } from "./routes/plugins.ts";
import { addPushRoutes } from "./routes/push.ts";
import { addSessionListRoutes } from "./routes/session-list.ts";
import { addSessionRoutes } from "./routes/sessions.ts";
import { addSettingsRoutes } from "./routes/settings.ts";
import { addShellRoutes } from "./routes/shell.ts";
import { addSignInRoutes } from "./routes/sign-in.ts";
import { addTrustRoutes } from "./routes/trust.ts";
import { addTurnRoutes } from "./routes/turns.ts";
import { addWorkspaceRoutes } from "./routes/workspace.ts";
import { addWorktreeRoutes } from "./routes/worktrees.ts";

const api = new Api();
export const app: Api["hono"] = api.hono;

addMetaRoutes(api);
addDescriptorRoutes(api);
addSignInRoutes(api);
addSessionListRoutes(api);
addSessionRoutes(api);
addTurnRoutes(api);
addEventRoutes(api);
addAttachmentRoutes(api);
addCopyRoutes(api);
addLibraryRoutes(api);
addMachineRoutes(api);
addPairingRoutes(api);
addTokenRoutes(api);
addShareRoutes(api);
addOperatorRoutes(api);
addPushRoutes(api);
addShellRoutes(api);
addWorkspaceRoutes(api);
addWorktreeRoutes(api);
addMcpServerRoutes(api);
addTrustRoutes(api);
addPluginRoutes(api);
addSettingsRoutes(api);
addMcpRoute(api);

app.notFound((c) => {
  const message = `There is no route ${c.req.method} ${c.req.path}. /openapi.json lists them.`;
  return answerError(new LonglineError("NotFound", message), c);
});
app.onError(answerError);

/** How much of a refused body is waited for: the less is known of its sender, the less. */
function bytesToDrain(error: Error, c: Context<AppEnv>): number {
  const isOver = error instanceof LonglineError && error.type === "TooLarge";
  // One that said it was too large is not waited for.
  if (isOver && c.req.header("content-length")) return 0;
  if (c.get("admitted")) return isOver ? MAX_BODY_BYTES : MAX_RESTORE_BYTES;
  return presentsToken(c.req.raw) && !isOver ? MAX_BODY_BYTES : MAX_PUBLIC_BODY_BYTES;
}

/** The one place where a failure becomes a response. */
async function answerError(error: Error, c: Context<AppEnv>): Promise<Response> {
  await drainBody(c.req.raw, bytesToDrain(error, c));
  const known = error instanceof LonglineError;
  const refusal = known ? error : new LonglineError("Internal", "The server failed.");
  const { body, status } = refusal;
  const request_id = crypto.randomUUID();
  log(status === 500 ? "error" : "info", "request_refused", {
    request_id,
    method: c.req.method,
    route: routePath(c),
    session_id: /\/sessions\/([\da-f-]{36})/.exec(c.req.path)?.[1],
    error_type: refusal.type,
    stack: known ? undefined : stackOf(error),
  });
  const message = `${body.message} The server's log has more under request ${request_id}.`;
  return Response.json(status === 500 ? { ...body, message, request_id } : body, {
    status,
    headers: { "x-request-id": request_id, ...(status === 429 && { "retry-after": "1" }) },
  });
}
