import type { Transport } from "./transport.ts";

export class ShellClient {
  protected readonly transport: Transport;

  constructor(transport: Transport) {
    this.transport = transport;
  }
}
