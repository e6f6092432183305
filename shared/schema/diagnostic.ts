import { z } from "zod";

/** Something wrong with one of the person's files, which did not keep the others from loading. */
export const Diagnostic = z
  .object({
    file: z.string().describe("Its path on the machine, or the variable that holds the mistake."),
    line: z.int().positive().optional(),
    message: z.string(),
    severity: z
      .enum(["error", "warning"])
      .optional()
      .describe("`warning` if the file is in use all the same. Absent means `error`."),
  })
  .meta({ id: "Diagnostic" });
export type Diagnostic = z.infer<typeof Diagnostic>;
