import { Client as WebClient } from "../shared/client/client.ts";
import type { ClientOptions, Network } from "../shared/client/transport.ts";
import { openSocket, proxyFor } from "./system/network.ts";

export * from "../shared/client/index.ts";

/** The SDK for Node. It brings a WebSocket, which Node 20 lacks, and honours proxy variables. */
export class Client extends WebClient {
  /** `direct` ignores those variables. */
  constructor({ direct = false, ...options }: ClientOptions & { direct?: boolean }) {
    super({ network: nodeNetwork(proxyFor({ url: options.url, direct })), ...options });
  }
}

function nodeNetwork(proxy: string | null): Network {
  const viaProxy = proxy ? proxiedFetch(proxy) : null;
  return {
    fetch: async (url, init) => ((await viaProxy) ?? fetch)(url, init),
    openSocket: (url, token, events) => openSocket(url, token, proxy, events),
  };
}

async function proxiedFetch(proxy: string): Promise<Network["fetch"]> {
  const undici = await import("undici");
  const dispatcher = new undici.ProxyAgent(proxy);
  // Node's own fetch is undici's, but the two declare their types apart.
  return (url, init) => undici.fetch(url, { ...(init as object), dispatcher }) as Promise<never>;
}
