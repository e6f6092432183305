import { tryDecode } from "hono/utils/url";
import { CLIENT_HEADER } from "../../shared/client/transport.ts";
import { MAX_NAME_LENGTH } from "../../shared/limits.ts";
import { head } from "../../shared/text.ts";
import type { Actor } from "../operator/search/activity-log.ts";
import type { Caller } from "./auth.ts";
import { readCookie } from "./cookie.ts";

/** Who is making this request, for the activity log. A program is believed about its own name. */
export function actorOf(request: Request, { name }: Caller): Actor {
  const { headers } = request;
  // A link to a download sets no header, and only the console has the cookie.
  const byCookie = !headers.has("authorization") && readCookie(request) !== undefined;
  const product = /^[\w.-]+/.exec(headers.get("user-agent") ?? "")?.[0];
  const named = tryDecode(headers.get(CLIENT_HEADER) ?? "", decodeURI);
  const client = named || (byCookie ? "console" : (product ?? "unknown"));
  return { client: head(client, MAX_NAME_LENGTH), credential: name || null };
}
