import type { Transport } from "./transport.ts";

export class WorkspaceClient {
  protected readonly transport: Transport;

  constructor(transport: Transport) {
    this.transport = transport;
  }
}
