import type { Transport } from "./transport.ts";

export class SettingsClient {
  protected readonly transport: Transport;

  constructor(transport: Transport) {
    this.transport = transport;
  }
}
