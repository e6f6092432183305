export const PLUGIN_QUESTIONS = {} as const;
