import { Client } from "../../shared/client/index.ts";

/** It holds no token: the browser sends the sign-in cookie, which scripts cannot read. */
export const client: Client = new Client({ url: location.origin });
