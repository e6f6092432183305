import type { ClientContext } from "@agentclientprotocol/sdk";
import { traitsOf } from "../../shared/catalogue.ts";
import { messageOf } from "../../shared/errors.ts";
import type { Choices, ConfigOption, OptionValue } from "../../shared/schema/offer.ts";
import { asksIn, isMode, requireOffered, switchToAsking } from "../../shared/session/choices.ts";
import { readOffer, withMode, withValue } from "./offer.ts";
import type { Reporter } from "./reporter.ts";

/** Tracks the agent's options, and changes them. */
export class AgentOptions {
  readonly #reporter: Reporter;
  #options: ConfigOption[] = [];
  #legacy = false;
  #reported = "";
  /** Set while the ACP adapter reports one mode and the agent behind it is in another. */
  #mismatch: { believed: OptionValue; actual: string } | null = null;

  constructor(reporter: Reporter) {
    this.#reporter = reporter;
  }

  /** Takes the options from the answer that opened the session. */
  open(answer: unknown): void {
    const { options, legacy } = readOffer(answer);
    this.#legacy = legacy;
    this.#show(options);
  }

  /** Takes the options from an update or an answer, if it has any. */
  update(source: unknown): boolean {
    const { options, legacy } = readOffer(source);
    if (legacy) return false;
    if (options.find(isMode)?.current_value !== this.#mismatch?.believed) this.#mismatch = null;
    this.#show(this.#mismatch ? withMode(options, this.#mismatch.actual) : options);
    return true;
  }

  modeChanged(mode: string): void {
    this.#mismatch = null;
    this.#show(withMode(this.#options, mode));
  }

  /** Takes the mode that the agent itself reported, which overrides its adapter's outdated one. */
  correctMode(actual: string): void {
    const believed = this.#mismatch?.believed ?? this.#options.find(isMode)?.current_value;
    if (believed === undefined) return;
    this.#mismatch = believed === actual ? null : { believed, actual };
    this.#show(withMode(this.#options, actual));
  }

  /** Reports the options even if unchanged, so that the session forgets a choice that was refused. */
  restate(): void {
    this.#reported = "";
    this.#show(this.#options);
  }

  /** Puts the agent in the mode that it says it is in. */
  async enforceMode(agent: ClientContext, sessionId: string): Promise<void> {
    const mode = this.#options.find(isMode);
    if (mode) await this.#request(agent, sessionId, mode.id, mode.current_value);
  }

  /** Applies the person's choices and, unless a mode is among them, makes the agent ask. */
  async prepare(
    agent: ClientContext,
    sessionId: string,
    harness: string,
    choices: Choices,
  ): Promise<void> {
    // The model goes first, because other options can depend on it.
    const rank = (id: string): number => (this.#find(id)?.category === "model" ? 0 : 1);
    for (const [option_id, value] of Object.entries(choices).sort(
      ([a], [b]) => rank(a) - rank(b),
    )) {
      try {
        await this.set(agent, sessionId, option_id, value);
      } catch (cause) {
        const error = this.#reporter.message(messageOf(cause));
        this.#reporter.event({ type: "config_settled", request_id: null, option_id, error });
        throw new Error(
          `${error} The choice of ${option_id} has been dropped; send the prompt again to go on without it.`,
          { cause },
        );
      }
    }
    const mode = this.#options.find(isMode);
    if (!mode || Object.hasOwn(choices, mode.id)) return;
    const asking = switchToAsking(harness, this.#options);
    if (asking) await this.set(agent, sessionId, asking.option_id, asking.value);
    else if (traitsOf(harness).askingModes && !asksIn(harness, mode.current_value)) {
      // An installed agent may be of a version whose modes have other names.
      this.#reporter.notice(
        "warning",
        "may_not_ask",
        `The agent offers no mode in which it is known to ask. In "${mode.current_value}" it may act without approval.`,
      );
    }
  }

  /** Agents differ in what they announce after a change, so only the response is used. */
  async set(
    agent: ClientContext,
    sessionId: string,
    id: string,
    value: OptionValue,
  ): Promise<void> {
    const option = requireOffered(this.#options, id, value);
    // Some agents refuse to be set to what they already are.
    if (option.current_value === value) return;
    const answer = await this.#request(agent, sessionId, id, value);
    if (isMode(option)) this.#mismatch = null;
    if (!this.update(answer)) this.#show(withValue(this.#options, id, value));
  }

  #request(
    agent: ClientContext,
    sessionId: string,
    id: string,
    value: OptionValue,
  ): Promise<unknown> {
    if (this.#legacy) {
      return id === "mode"
        ? agent.request("session/set_mode", { sessionId, modeId: String(value) })
        : agent.request("session/set_model", { sessionId, modelId: value });
    }
    const typed = typeof value === "boolean" ? { type: "boolean" as const, value } : { value };
    return agent.request("session/set_config_option", { sessionId, configId: id, ...typed });
  }

  #find(id: string): ConfigOption | undefined {
    return this.#options.find((option) => option.id === id);
  }

  #show(options: ConfigOption[]): void {
    this.#options = options;
    const text = JSON.stringify(options);
    if (text === this.#reported) return;
    this.#reported = text;
    this.#reporter.event({ type: "config_options", options });
  }
}
