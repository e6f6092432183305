import { Client } from "../../runner/node-client.ts";
import { SetupError } from "../../runner/system/files.ts";
import { findServer, noServer } from "./connection.ts";

export function connect(): Client {
  const found = findServer();
  if (!found) throw noServer();
  if (!found.token)
    throw new SetupError(
      `No token for ${found.server.url}. Run \`longline login\`, or set LONGLINE_TOKEN.`,
    );
  return new Client({ ...found.server, token: found.token, name: "cli" });
}
