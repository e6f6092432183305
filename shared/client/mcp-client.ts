import type { Transport } from "./transport.ts";

export class McpClient {
  protected readonly transport: Transport;

  constructor(transport: Transport) {
    this.transport = transport;
  }
}
