import { z } from "zod";
import { Path, Time } from "./primitives.ts";

export const SignIn = z
  .strictObject({
    code: Path.nullish().describe("From a one-time sign-in link."),
    token: Path.nullish(),
  })
  .refine(({ code, token }) => Boolean(code) !== Boolean(token), "give either code or token");
export type SignIn = z.infer<typeof SignIn>;

export const SignInState = z.object({ signed_in: z.boolean() });
export type SignInState = z.infer<typeof SignInState>;

export const SignInCode = z.object({ code: z.string(), expires_at: Time });
export type SignInCode = z.infer<typeof SignInCode>;
