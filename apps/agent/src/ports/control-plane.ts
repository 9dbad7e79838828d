import type { NodeContext } from "./context.ts";
import type { NodeRunner } from "./node-runner.ts";
import type { OtherNodes } from "./other-nodes.ts";
import type { Scheduler, SchedulerState } from "./scheduler.ts";
import type { OwnVariables, SigningKeys, TokenView } from "./variables.ts";
import type { ServiceCatalog, WorkloadApi } from "./workloads.ts";

/** Reads what it needs of the store and the settings. It has no runner yet, and uses no network. */
export type OpenControlPlane<Started extends Scheduling = Scheduling> = (
  context: Omit<NodeContext, "runner">,
) => Promise<ControlPlane<Started>>;

/** Where allocations come from: the local scheduler, or Nomad's servers. */
export interface ControlPlane<Started extends Scheduling = Scheduling> {
  readonly workloads: WorkloadApi;
  readonly otherNodes?: OtherNodes;
  /**
   * Calls `runner.restore` once, with every allocation that it has stored, and from then on `apply` for each change
   * that is durable. It resolves once the tasks are taken up, whether or not a server answers.
   */
  start(runner: NodeRunner): Promise<Started>;
}

/** A control plane at work. */
export interface Scheduling {
  readonly state: SchedulerState;
  /** Absent when Nomad's servers place the work. */
  readonly scheduler?: Scheduler | undefined;
  /** Absent likewise. */
  readonly catalog?: ServiceCatalog | undefined;
  /** Absent likewise. With every right. */
  readonly variables?: OwnVariables | undefined;
  readonly signingKeys: SigningKeys;
  /** Rejects with status 403 unless the token is valid. */
  viewOf(token: string, signal: AbortSignal): Promise<TokenView>;
  /** In a cluster: whether `token` lets another node fetch this allocation's data. */
  mayFetchData?(allocationId: string, token: string): Promise<boolean>;
  /** Gives the runner nothing more. The tasks run on. */
  close(): Promise<void>;
}
