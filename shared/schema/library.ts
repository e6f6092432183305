export const LIBRARY_QUESTIONS = {} as const;
