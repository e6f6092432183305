export type { Diagnostic } from "./diagnostic.ts";

export const SETTINGS_QUESTIONS = {} as const;
