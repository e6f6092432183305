import { OpenApiGeneratorV31 } from "@asteasolutions/zod-to-openapi";
import { z } from "zod";
import { VERSION } from "../../../shared/version.ts";
import type { Api } from "../api.ts";

export function addMetaRoutes(api: Api): void {
  api.registry.registerComponent("securitySchemes", "bearer", {
    type: "http",
    scheme: "bearer",
  });

  api.route(
    {
      method: "get",
      path: "/health",
      summary: "Whether the server is up",
      access: "public",
      answer: z.object({ ok: z.literal(true), version: z.string() }),
    },
    async () => ({ ok: true as const, version: VERSION }),
  );

  api.route(
    { method: "get", path: "/openapi.json", summary: "This document", access: "public" },
    async () =>
      Response.json(
        new OpenApiGeneratorV31(api.registry.definitions).generateDocument({
          openapi: "3.1.0",
          info: { title: "Longline", version: VERSION },
        }),
      ),
  );
}
