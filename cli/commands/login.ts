import { hostname } from "node:os";
import type { Command } from "commander";
import { pair } from "../hosting/pairing.ts";
import { findServer, noServer, remember } from "../options/connection.ts";
import { withServerAddressFlags } from "../options/flags.ts";
import { stdout } from "../output/terminal.ts";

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
