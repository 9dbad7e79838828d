import { messageOf } from "../../model/errors.ts";
import type { CheckResult, ServiceInstance } from "../../model/service.ts";
import type { ConsulService, ConsulServices } from "../../ports/consul.ts";
import type { FeatureContext } from "../../ports/feature-context.ts";
import type { Additions, Hook } from "../../ports/hook.ts";
import { CheckSet, type Provider } from "./checks/check-set.ts";
import { toConsulService } from "./consul-form.ts";
import { Listing } from "./listing.ts";
import type { ServiceOwner } from "./owner.ts";
import { type PlannedService, planServices } from "./plan.ts";

export { ownerOfGroup, ownerOfTask } from "./owner.ts";

interface Plan {
  readonly provider: Provider;
  readonly services: readonly PlannedService[];
  readonly inConsul: readonly ConsulService[];
}

const NOTHING: Plan = { provider: "nomad", services: [], inConsul: [] };

/** Registers the services of a group or a task and runs their checks, for as long as it runs. */
export class ServicesHook implements Hook {
  readonly #context: FeatureContext;
  readonly #owner: ServiceOwner;
  readonly #inCatalog: Listing<ServiceInstance>;
  readonly #inConsul: Listing<ConsulService>;
  readonly #checks: CheckSet;
  #additions: Additions = {};
  #plan = NOTHING;
  #planProblem: string | undefined;
  #isUp = false;
  /** The run was there before this hook, so its services were not waiting for their first check. */
  #isInherited = false;

  constructor(context: FeatureContext, consul: ConsulServices, owner: ServiceOwner) {
    this.#context = context;
    this.#owner = owner;
    const listener = {
      onChange: () => owner.scope.healthChanged(),
      onFailure: (text: string) => this.#tell(`${text}; trying again`),
    };
    this.#inCatalog = new Listing(context.workloads.setServices, owner.key, listener);
    this.#inConsul = new Listing(consul.set, owner.key, listener);
    this.#checks = new CheckSet({
      ...{ owner, consul, clock: context.clock },
      onStatusChange: () => {
        if (this.#plan.provider === "in Consul's place") this.#publish();
        owner.scope.healthChanged();
      },
      reportToConsul: async (id, state) => {
        const service = this.#plan.inConsul.find(({ Checks }) => Checks.some(({ CheckID }) => CheckID === id));
        if (service) await consul.reportCheck(service, id, state);
      },
    });
  }

  /** Fails the start of what could never be registered. A container's own address is not known yet. */
  async prestart(earlier: Additions): Promise<Additions> {
    this.#additions = earlier;
    const needsDriver = ({ AddressMode }: { AddressMode: string }): boolean => AddressMode === "driver";
    this.#makePlan(this.#owner.services().filter((service) => ![service, ...(service.Checks ?? [])].some(needsDriver)));
    // After a reboot, a group has a new address.
    if (this.#isUp) this.#follow();
    return {};
  }

  async restore(earlier: Additions): Promise<Additions> {
    this.#additions = earlier;
    this.#isInherited = true;
    return {};
  }

  running(signal: AbortSignal): void {
    if (this.#owner.scope.isStopping()) return;
    this.#isUp = true;
    // When the agent exits, the services stay registered.
    signal.addEventListener("abort", () => this.#checks.clear());
    this.#follow();
  }

  async update(): Promise<void> {
    if (this.#isUp) this.#follow();
  }

  async prekill(signal: AbortSignal): Promise<void> {
    this.exited();
    await Promise.all([this.#inCatalog, this.#inConsul].map((listing) => listing.heard(this.#context.clock, signal)));
  }

  exited(): void {
    this.#isUp = this.#isInherited = false;
    this.#plan = NOTHING;
    this.#checks.clear();
    this.#publish();
  }

  async stop(): Promise<void> {
    this.exited();
  }

  healthProblem(): string | undefined {
    if (!this.#isUp) return "its services are not registered";
    return this.#planProblem ?? this.#inConsul.problem ?? this.#inCatalog.problem ?? this.#checks.problem;
  }

  checks(): CheckResult[] {
    return this.#checks.results();
  }

  /** If the latest services cannot be registered, the earlier ones stay. */
  #follow(): void {
    try {
      this.#plan = this.#makePlan(this.#owner.services());
      this.#planProblem = undefined;
    } catch (error) {
      if (this.#planProblem !== messageOf(error)) this.#tell(messageOf(error));
      this.#planProblem = messageOf(error);
    }
    this.#checks.follow(
      this.#plan.services.flatMap(({ checks }) => checks),
      this.#plan.provider,
    );
    this.#publish();
    this.#owner.scope.healthChanged();
  }

  #makePlan(written: ReturnType<ServiceOwner["services"]>): Plan {
    const { useLocalCatalog, namespace } = this.#context.config.consul;
    const services = planServices(this.#owner, this.#additions, written);
    if (written[0]?.Provider === "nomad") return { provider: "nomad", services, inConsul: [] };
    if (useLocalCatalog) return { provider: "in Consul's place", services, inConsul: [] };
    const inConsul = services.map((service) => toConsulService(service, this.#owner.consulNamespace() || namespace));
    return { provider: "consul", services, inConsul };
  }

  #publish(): void {
    const { provider, services, inConsul } = this.#plan;
    const { ID: AllocID, JobID, Namespace } = this.#owner.scope.allocation;
    const { ID: NodeID, Datacenter } = this.#context.node;
    const listed =
      provider === "consul" ? [] : services.filter((each) => provider === "nomad" || this.#isPassing(each));
    this.#inConsul.set(inConsul);
    this.#inCatalog.set(
      listed.map(({ id, service, host, port }) => ({
        ...{ ID: id, ServiceName: service.Name, Namespace, NodeID, Datacenter, JobID, AllocID },
        ...{ Tags: service.Tags ?? [], Address: host, Port: port },
      })),
    );
  }

  /** Consul keeps an instance with a critical check from those who look the service up. */
  #isPassing({ id, checks }: PlannedService): boolean {
    const wasListed = this.#isInherited || this.#inCatalog.entries.some(({ ID }) => ID === id);
    const statuses = checks.map((check) => this.#checks.stateOf(check.id)?.status);
    return !statuses.includes("failure") && (wasListed || !statuses.includes("pending"));
  }

  #tell(DisplayMessage: string): void {
    this.#owner.scope.emit({ Type: "Registration Failure", DisplayMessage, Details: {} });
  }
}
