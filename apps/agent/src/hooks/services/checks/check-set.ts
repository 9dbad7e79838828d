import { isDeepStrictEqual } from "node:util";
import type { Release } from "@cgwarden/core";
import type { CheckResult } from "../../../model/service.ts";
import type { ConsulCheckState, ConsulServices } from "../../../ports/consul.ts";
import type { NodeClock } from "../../../util/steady-clock.ts";
import type { ServiceOwner } from "../owner.ts";
import type { PlannedCheck } from "../plan.ts";
import { CheckState, FROM_CONSUL } from "./check-state.ts";
import type { Outcome } from "./probe.ts";
import { Prober } from "./prober.ts";
import { probeFor } from "./probes.ts";

/** Who has an owner's services. `in Consul's place` is our own catalogue, which then keeps to Consul's rules. */
export type Provider = "nomad" | "consul" | "in Consul's place";

interface Parts {
  readonly owner: ServiceOwner;
  readonly clock: NodeClock;
  readonly consul: ConsulServices;
  onStatusChange(): void;
  /** For a script that Consul judges. */
  reportToConsul(checkId: string, state: ConsulCheckState): Promise<void>;
}

interface Running {
  readonly state: CheckState;
  readonly provider: Provider;
  readonly prober: Prober | undefined;
  /** Of a script, for Consul. */
  latest?: ConsulCheckState | undefined;
}

const TO_CONSUL = { success: "passing", warning: "warning", failure: "critical", pending: "critical" } as const;

/** The checks of one group or task. We run them, but for those that Consul can run, whose results we read. */
export class CheckSet {
  readonly #parts: Parts;
  readonly #running = new Map<string, Running>();
  #stopWatching: Release | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** A check that has not changed keeps its state. */
  follow(checks: readonly PlannedCheck[], provider: Provider): void {
    const wanted = new Map(checks.map((planned) => [planned.id, planned]));
    for (const [id, old] of this.#running) {
      if (old.provider === provider && isDeepStrictEqual(old.state.planned, wanted.get(id))) continue;
      old.prober?.stop();
      this.#running.delete(id);
    }
    for (const [id, planned] of wanted)
      if (!this.#running.has(id)) this.#running.set(id, this.#start(planned, provider));
    this.#stopWatching?.();
    this.#stopWatching = provider === "consul" && wanted.size > 0 ? this.#watchConsul() : undefined;
  }

  clear(): void {
    this.follow([], "nomad");
  }

  stateOf(id: string): CheckState | undefined {
    return this.#running.get(id)?.state;
  }

  get problem(): string | undefined {
    for (const { state } of this.#running.values()) if (state.problem) return state.problem;
    return undefined;
  }

  results(): CheckResult[] {
    return [...this.#running.values()].map(({ state }) => state.result);
  }

  #start(planned: PlannedCheck, provider: Provider): Running {
    const { owner, clock, onStatusChange } = this.#parts;
    const state = new CheckState(planned, owner.scope, clock);
    if (provider === "consul" && planned.check.Type !== "script") return { state, provider, prober: undefined };
    const onOutcome = (outcome: Outcome, atMs: number): void => {
      const before = state.status;
      state.count(outcome, atMs);
      if (state.status !== before) onStatusChange();
      if (provider !== "consul") return;
      running.latest = { Status: TO_CONSUL[outcome.status], Output: outcome.output };
      this.#report(running);
    };
    const probe = probeFor(planned, owner, provider !== "nomad");
    const running: Running = {
      state,
      provider,
      prober: new Prober({ clock, scope: owner.scope, check: planned.check, probe, onOutcome }),
    };
    return running;
  }

  /** A failure shows in Consul's states, and the report is then repeated. */
  #report({ state, latest }: Running): void {
    if (latest) this.#parts.reportToConsul(state.planned.id, latest).catch(() => {});
  }

  #watchConsul(): Release {
    const { owner, consul, clock, onStatusChange } = this.#parts;
    const restarts = [...this.#running.values()].some(({ state }) => state.planned.check.CheckRestart?.Limit);
    return consul.watchChecks({
      isUrgent: () => restarts || owner.scope.isHealthAwaited(),
      onStates: (states) => {
        let hasChanged = false;
        for (const [id, running] of this.#running) {
          const found = states instanceof Error ? undefined : states.get(id);
          const before = running.state.status;
          if (!running.prober) running.state.observe(outcomeOf(found, states), clock.now());
          else if (found && found.Status !== running.latest?.Status) this.#report(running);
          hasChanged ||= running.state.status !== before;
        }
        if (hasChanged) onStatusChange();
      },
    });
  }
}

/** Consul calls a check critical before it has run it. While Consul is away, nothing passes and nothing restarts. */
function outcomeOf(found: ConsulCheckState | undefined, states: unknown): Outcome {
  if (!found)
    return { status: "pending", output: states instanceof Error ? states.message : "Consul does not have it yet" };
  if (found.Status === "critical" && !found.Output) return { status: "pending", output: "Consul has not run it yet" };
  return { status: FROM_CONSUL[found.Status] ?? "failure", output: found.Output };
}
