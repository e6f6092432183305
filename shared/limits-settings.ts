/** Agents started outside any session, at once. Each takes up to half a gigabyte. */
export const MAX_THROWAWAY_AGENTS = 2;
