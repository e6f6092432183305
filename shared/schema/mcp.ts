export const MCP_QUESTIONS = {} as const;
