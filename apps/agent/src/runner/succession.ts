import { type Allocation, allPorts } from "../model/allocation.ts";
import { deviceIds } from "../model/gpus.ts";
import type { AllocationRunner } from "./allocation/allocation-runner.ts";
import type { RunnerContext } from "./options.ts";
import { events } from "./state/task-events.ts";

/** Who waits for whom, when allocations follow one another. */
export class Succession {
  readonly #context: RunnerContext;
  readonly #runners: ReadonlyMap<string, AllocationRunner>;
  readonly #leaving = new Set<AllocationRunner>();
  /** Those that have a predecessor, and have yet to be set up. */
  readonly #heirs = new Set<AllocationRunner>();

  constructor(context: RunnerContext, runners: ReadonlyMap<string, AllocationRunner>) {
    this.#context = context;
    this.#runners = runners;
  }

  noteAdded(runner: AllocationRunner): void {
    if (!runner.allocation.PreviousAllocation) return;
    this.#heirs.add(runner);
    void runner.setUp.then(() => this.#heirs.delete(runner));
  }

  noteIfLeaving(runner: AllocationRunner): void {
    if (!runner.isLeaving || this.#leaving.has(runner)) return;
    this.#leaving.add(runner);
    void runner.ended.then(() => this.#leaving.delete(runner));
  }

  lineageOf(allocation: Allocation): Allocation[] {
    const lineage = new Set([allocation]);
    for (const { PreviousAllocation = "" } of lineage) {
      const previous = this.#runners.get(PreviousAllocation);
      if (previous?.neverRan) lineage.add(previous.allocation);
    }
    return [...lineage];
  }

  /** What must end first. Nomad's servers hand out an allocation's place, cores and ports before it has let go of them. */
  inTheWayOf(runner: AllocationRunner): Promise<void>[] {
    const { allocation } = runner;
    if (allocation.DesiredStatus !== "run" || !runner.neverRan) return [];
    const claims = new Set(exclusiveClaims(allocation));
    const holders = [...(claims.size > 0 ? this.#leaving : [])].filter((old) =>
      exclusiveClaims(old.allocation).some((it) => claims.has(it)),
    );
    const named = [...this.#predecessorsOf(runner), ...(allocation.PreemptedAllocations ?? [])];
    return [
      ...holders.map(({ ended }) => ended),
      ...named.flatMap((id) => this.#runners.get(id)?.ended ?? this.#endElsewhere(id, runner) ?? []),
    ];
  }

  /** Whether another allocation may still want something from this one's folder. */
  isAwaited(id: string): boolean {
    return [...this.#heirs].some((heir) => this.#predecessorsOf(heir).includes(id));
  }

  #predecessorsOf({ allocation }: AllocationRunner): string[] {
    return this.lineageOf(allocation).flatMap(({ PreviousAllocation }) => PreviousAllocation || []);
  }

  #endElsewhere(id: string, waiter: AllocationRunner): Promise<void> | undefined {
    const over = new AbortController();
    void waiter.ended.then(() => over.abort());
    const onWait = (): void => {
      for (const task of waiter.tasks) task.emit(events.waiting(id));
    };
    return this.#context.otherNodes?.whenEnded(id, over.signal, onWait);
  }
}

function exclusiveClaims({ AllocatedResources: resources }: Allocation): string[] {
  const cores = Object.values(resources.Tasks).flatMap(({ Cpu }) => Cpu.ReservedCores ?? []);
  const gpus = Object.values(resources.Tasks).flatMap(({ Devices }) => deviceIds(Devices));
  return [...gpus, ...cores.map((core) => `core ${core}`), ...allPorts(resources).map(({ Value }) => `port ${Value}`)];
}
