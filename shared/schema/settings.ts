export const SETTINGS_QUESTIONS = {} as const;
