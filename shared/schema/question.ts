import type { z } from "zod";

/** Something that the server may ask of a machine. */
export interface QuestionShape {
  input: z.ZodType;
  answer: z.ZodType;
  /** How long the server waits for the answer before it takes the machine to be away. */
  deadlineMs: number;
}

/** The runner's side of a table of questions. A refusal is thrown as a `LonglineError`. */
export type Handlers<Table extends Record<string, QuestionShape>> = {
  [Asked in keyof Table]: (
    input: z.infer<Table[Asked]["input"]>,
  ) => z.infer<Table[Asked]["answer"]> | Promise<z.infer<Table[Asked]["answer"]>>;
};
