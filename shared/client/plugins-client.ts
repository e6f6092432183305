import type { Transport } from "./transport.ts";

export class PluginsClient {
  protected readonly transport: Transport;

  constructor(transport: Transport) {
    this.transport = transport;
  }
}
