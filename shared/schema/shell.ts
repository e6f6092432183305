export const SHELL_QUESTIONS = {} as const;
