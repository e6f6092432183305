import { LonglineError } from "../../../shared/errors.ts";
import { ALL_GRANTS, GRANTS } from "../../../shared/grants.ts";
import { MCP_ROUTE, MCP_SERVER_NAME } from "../../../shared/link/keeper-link.ts";
import { Descriptor, type Inventory } from "../../../shared/schema/descriptor.ts";
import { VERSION } from "../../../shared/version.ts";
import { toolsOnOffer } from "../../mcp/tools.ts";
import { operatorOf } from "../../objects.ts";
import type { Api } from "../api.ts";

const ASSISTANT_TOOLS: Omit<Descriptor["tools"]["assistant"], "tools"> = {
  server: MCP_SERVER_NAME,
  route: MCP_ROUTE,
  token: {
    kind: "bearer",
    minted_by: "server",
    scope: "session",
    description:
      "A server-minted, session-scoped token. It is made each time the agent starts, reaches " +
      "that session's tools and nothing else, and stops working when the agent stops.",
  },
};

export function addDescriptorRoutes(api: Api): void {
  api.route(
    {
      method: "get",
      path: "/assistant",
      summary: "Harnesses, runners, the agent's tools and the caller's grants",
      access: "signed_in",
      answer: Descriptor,
    },
    async ({ env, caller }) => {
      const operator = operatorOf(env, caller.subject);
      const inventory = await operator.inventory(caller.subject).then(enabled, disabledByStore);
      const shell = inventory.sessions_enabled && (await operator.offersAgentShell(null));
      const tools = toolsOnOffer({ shell }).map(({ name }) => name);
      return {
        version: VERSION,
        ...inventory,
        tools: { assistant: { ...ASSISTANT_TOOLS, tools } },
        grants: ALL_GRANTS.map((name) => ({
          name,
          description: GRANTS[name],
          held: caller.grants.includes(name),
        })),
      };
    },
  );
}

type Standing = Inventory & Pick<Descriptor, "sessions_enabled" | "sessions_disabled_reason">;

function enabled(inventory: Inventory): Standing {
  return { sessions_enabled: true, sessions_disabled_reason: null, ...inventory };
}

function disabledByStore(error: unknown): Standing {
  if (!(error instanceof LonglineError)) throw error;
  return {
    sessions_enabled: false,
    sessions_disabled_reason: error.message,
    default_harness: null,
    harnesses: [],
    runners: [],
  };
}
