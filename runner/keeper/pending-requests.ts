import type { RequestPermissionRequest, RequestPermissionResponse } from "@agentclientprotocol/sdk";
import { MAX_LIST_ITEMS, MAX_NAME_LENGTH } from "../../shared/limits.ts";
import { shorten } from "../../shared/text.ts";
import type { Reporter } from "./reporter.ts";
import type { ToolCalls } from "./tool-calls.ts";

/** The agent's open permission requests. None is answered until the session has stored a decision. */
export class PendingRequests {
  readonly #reporter: Reporter;
  readonly #tools: ToolCalls;
  readonly #onChange: () => void;
  readonly #open = new Map<string, (optionId: string | null) => void>();

  constructor(reporter: Reporter, tools: ToolCalls, onChange: () => void) {
    this.#reporter = reporter;
    this.#tools = tools;
    this.#onChange = onChange;
  }

  get waiting(): boolean {
    return this.#open.size > 0;
  }

  async ask(
    request: RequestPermissionRequest,
    withdrawn: AbortSignal,
  ): Promise<RequestPermissionResponse> {
    // Agents number their requests from 0 in each process, so their ids would collide.
    const permission_id = crypto.randomUUID();
    // An ask that the session found invalid would never be answered, so it is made valid here.
    const offered = request.options
      .slice(0, MAX_LIST_ITEMS)
      .map(({ optionId, name, kind }, at) => ({
        optionId,
        option: {
          option_id: this.#label(optionId) === optionId ? optionId : `option-${at}`,
          name: this.#label(name || kind),
          kind,
        },
      }));
    const decided = new Promise<string | null>((resolve) => this.#open.set(permission_id, resolve));
    const asked = this.#reporter.event({
      type: "permission_asked",
      turn_id: this.#reporter.turnId,
      permission_id,
      tool_call: this.#tools.forPermission(request.toolCall),
      options: offered.map(({ option }) => option),
    });
    if (asked) this.#onChange();
    else this.decide(permission_id, null);
    withdrawn.addEventListener("abort", () => {
      if (!this.#open.has(permission_id)) return;
      this.#reporter.event({
        type: "permission_decided",
        permission_id,
        option_id: null,
        by: "system",
      });
    });
    const chosen = await decided;
    const optionId = offered.find(({ option }) => option.option_id === chosen)?.optionId;
    return {
      outcome:
        optionId === undefined ? { outcome: "cancelled" } : { outcome: "selected", optionId },
    };
  }

  decide(permissionId: string, optionId: string | null): void {
    this.#open.get(permissionId)?.(optionId);
    if (this.#open.delete(permissionId)) this.#onChange();
  }

  #label(text: string): string {
    return shorten(this.#reporter.masker.text(text), MAX_NAME_LENGTH) || "?";
  }
}
