import { hostname } from "node:os";
import type { Command } from "commander";
import { findServer, noServer, remember } from "../connection.ts";
import { withServerAddressFlags } from "../flags.ts";
import { pair } from "../pairing.ts";
import { stdout } from "../terminal.ts";

export function addLogin(program: Command): void {
  const command = program
    .command("login")
    .description("sign this command line in to a server, by confirming a code in its console");
  withServerAddressFlags(command).action(login);
}

async function login(flags: { server?: string; allowHttp?: boolean }): Promise<void> {
  const { server } = findServer(flags.server, flags.allowHttp) ?? {};
  if (!server) throw noServer();
  const { token } = await pair(server, { kind: "cli", name: `Command line on ${hostname()}` });
  remember({ server: { ...server, token } });
  stdout.line(`Signed in to ${server.url}.`);
}
