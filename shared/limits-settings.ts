/** Agents started outside any session, at once. Each takes up to half a gigabyte. */
export const MAX_THROWAWAY_AGENTS = 3;

/** Readiness checks at once. One less than the above, so that they never hold up other errands. */
export const MAX_READINESS_CHECKS = 2;

/** A runner's config file. Finding the line of a mistake takes time in the square of its size. */
export const MAX_CONFIG_BYTES = 64 * 1024;

/** Mistakes reported from one reading of the config file. More would bury the first. */
export const MAX_CONFIG_DIAGNOSTICS = 10;
