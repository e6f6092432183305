import { SIGN_IN_RETURN_PATH } from "../../shared/schema/mcp-values.ts";

/**
 * The query with which an authorization server sent the browser to this page; null on any other.
 * It holds a code, so it leaves the address before any request could carry it as its referrer.
 */
export const SIGN_IN_RETURN: string | null =
  location.pathname === SIGN_IN_RETURN_PATH ? location.search : null;

if (SIGN_IN_RETURN) history.replaceState(null, "", SIGN_IN_RETURN_PATH);
