import { getMimeType } from "hono/utils/mime";
import { z } from "zod";
import { LonglineError } from "../../../shared/errors.ts";
import { isImage } from "../../../shared/files.ts";
import { MAX_ATTACHMENT_BYTES } from "../../../shared/limits.ts";
import { KEEPER_ATTACHMENTS_ROUTE } from "../../../shared/link/keeper-link.ts";
import { Attachment, AttachmentList } from "../../../shared/schema/attachment.ts";
import { Name } from "../../../shared/schema/primitives.ts";
import { sessionOf } from "../../objects.ts";
import type { Download } from "../../session/attachment-calls.ts";
import type { Api } from "../api.ts";
import { notAccepted, presentedClaims } from "../auth.ts";
import { download } from "../download.ts";
import { uploadOf } from "../input.ts";
import { sessionExists } from "../known-objects.ts";

const ANY_BYTES = "application/octet-stream";
/** What clients say of a body when they have not been told what it is. */
const VAGUE_TYPES = [ANY_BYTES, "application/x-www-form-urlencoded"];

export function addAttachmentRoutes(api: Api): void {
  api.route(
    {
      method: "post",
      path: "/assistant/sessions/{id}/attachments",
      summary: "Upload a file, as the body, for a turn to name",
      access: "drive",
      query: z.object({ name: Name.default("file") }),
      upload: "*/*",
      status: 201,
      answer: Attachment,
    },
    ({ request, env, caller, params, query: { name } }) =>
      sessionOf(env, caller.subject, params.id).attach(
        { attachment_id: crypto.randomUUID(), name, media_type: mediaTypeOf(request, name) },
        uploadOf(request, "An attachment", MAX_ATTACHMENT_BYTES),
      ),
  );

  api.route(
    {
      method: "get",
      path: "/assistant/sessions/{id}/attachments",
      summary: "A session's attachments, oldest first",
      access: "read",
      answer: AttachmentList,
    },
    async ({ env, caller, params }) => ({
      items: await sessionOf(env, caller.subject, params.id).attachments(),
    }),
  );

  api.route(
    {
      method: "get",
      path: "/assistant/sessions/{id}/attachments/{attachment_id}",
      summary: "An attachment's content; only an image is shown in place",
      access: "read",
      shared: true,
    },
    async ({ env, caller, params }) => {
      const session = sessionOf(env, caller.subject, params.id);
      const onlyIfSent = caller.session !== null;
      return serve(await session.attachment(params.attachment_id, { onlyIfSent }));
    },
  );

  api.route(
    {
      method: "delete",
      path: "/assistant/sessions/{id}/attachments/{attachment_id}",
      summary: "Delete an attachment; the transcript keeps its name",
      access: "drive",
      status: 204,
    },
    ({ env, caller, params }) =>
      sessionOf(env, caller.subject, params.id).detach(params.attachment_id),
  );

  api.route(
    {
      method: "get",
      path: `${KEEPER_ATTACHMENTS_ROUTE}/{attachment_id}`,
      summary: "An attachment of a keeper's own session",
      access: "keeper_token",
    },
    async ({ request, env, params }) => {
      const { subject, session, digest } = await presentedClaims(request, env, "keeper");
      if (!(await sessionExists(env, subject, session))) throw notAccepted();
      try {
        return serve(
          await sessionOf(env, subject, session).attachmentForKeeper(digest, params.attachment_id),
        );
      } catch (error) {
        throw error instanceof LonglineError && error.type === "Fenced" ? notAccepted() : error;
      }
    },
  );
}

function mediaTypeOf(request: Request, name: string): string {
  const essence = (type: string | null | undefined): string | undefined =>
    /^[\w.+-]{1,100}\/[\w.+-]{1,100}/.exec(type ?? "")?.[0].toLowerCase();
  const stated = essence(request.headers.get("content-type"));
  if (stated === "multipart/form-data") {
    throw new LonglineError(
      "InvalidRequest",
      "Send the file itself as the body, not a form, and its name as `?name=`.",
    );
  }
  // Browsers and tables of types both take TypeScript for video.
  if (/\.[cm]?tsx?$/i.test(name)) return "text/plain";
  if (stated && !VAGUE_TYPES.includes(stated)) return stated;
  return essence(getMimeType(name.toLowerCase())) ?? ANY_BYTES;
}

function serve({ attachment: { name, media_type }, content }: Download): Response {
  const shown = isImage(media_type);
  return download(content, { name, type: shown ? media_type : ANY_BYTES, shown });
}
