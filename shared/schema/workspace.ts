export const WORKSPACE_QUESTIONS = {} as const;
