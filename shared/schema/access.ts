import { z } from "zod";
import { ALL_GRANTS } from "../grants.ts";
import { RunnerCredential } from "./descriptor.ts";
import { Name, Path, Time, Uuid } from "./primitives.ts";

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

const Grants = z
  .array(z.enum(ALL_GRANTS))
  .min(1)
  .transform((grants) => [...new Set(grants)]);
/** Ten years at most, so that an expiry is always a date. */
const Lifetime = z
  .int()
  .positive()
  .max(3650 * 86_400)
  .nullish()
  .describe("Null or absent for none.");

export const CreateToken = z.strictObject({
  name: Name,
  grants: Grants,
  expires_in_seconds: Lifetime,
});
export type CreateToken = z.input<typeof CreateToken>;

export const CreateShare = z.strictObject({ expires_in_seconds: Lifetime });
export type CreateShare = z.infer<typeof CreateShare>;

export const CredentialInfo = z
  .object({
    id: Uuid,
    kind: z.enum(["token", "browser", "share"]),
    name: z.string(),
    grants: z.array(z.enum(ALL_GRANTS)),
    created_at: Time,
    expires_at: Time.nullable(),
    current: z.boolean().describe("Whether this request was made with it."),
  })
  .meta({ id: "Credential" });
export type CredentialInfo = z.infer<typeof CredentialInfo>;

export const CredentialList = z.object({ items: z.array(CredentialInfo) });
export type CredentialList = z.infer<typeof CredentialList>;

export const NewCredential = CredentialInfo.extend({
  token: z.string().describe("Shown this once."),
});
export type NewCredential = z.infer<typeof NewCredential>;

export const Invite = z.strictObject({ name: Name, grants: Grants });
export type Invite = z.input<typeof Invite>;

export const Person = z.object({
  id: Uuid,
  name: Name,
  grants: z.array(z.enum(ALL_GRANTS)),
  created_at: Time,
  invitation_expires_at: Time.nullable()
    .optional()
    .describe("When their unused invitation expires; null if there is none."),
});
export type Person = z.infer<typeof Person>;

export const PersonList = z.object({ items: z.array(Person) });
export type PersonList = z.infer<typeof PersonList>;

export const Invitation = z.object({ operator: Person, ...SignInCode.shape });
export type Invitation = z.infer<typeof Invitation>;

export const BeginPairing = z.strictObject({
  kind: z.enum(["runner", "cli"]),
  name: Name,
});
export type BeginPairing = z.input<typeof BeginPairing>;

export const Pairing = z.object({
  code: z.string().describe("For the person to confirm, at /pair#CODE."),
  secret: z.string().describe("For the program to collect its token with."),
  expires_at: Time,
});
export type Pairing = z.infer<typeof Pairing>;

export const PairingCode = z.strictObject({ code: Name });
export const PairingSecret = z.strictObject({ secret: Name });

export const PairingInfo = z.object({ kind: z.enum(["runner", "cli"]), name: Name });
export type PairingInfo = z.infer<typeof PairingInfo>;

export const PairingResult = z.object({
  credential: RunnerCredential.nullable().describe("Null until confirmed."),
});
export type PairingResult = z.infer<typeof PairingResult>;
