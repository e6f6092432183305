import { z } from "zod";
import { Count, Name, Uuid } from "./primitives.ts";

export const Attachment = z
  .object({ attachment_id: Uuid, name: Name, media_type: Name, bytes: Count })
  .meta({ id: "Attachment" });
export type Attachment = z.infer<typeof Attachment>;

export const AttachmentList = z.object({ items: z.array(Attachment) });
export type AttachmentList = z.infer<typeof AttachmentList>;
