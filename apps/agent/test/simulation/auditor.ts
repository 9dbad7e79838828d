// What must hold of canaries, drains and periodic launches. It is judged from each write as it reaches the disk.
import type { Job } from "@cgwarden/jobspec";
import { isTerminal } from "../../src/model/allocation.ts";
import type { NodeStanding } from "../../src/model/node-standing.ts";
import type { Deployment, JobVersion, PlacedAllocation } from "../../src/model/scheduler-records.ts";
import type { Change, Table } from "../../src/ports/store.ts";
import { CRON_JOB, PERIOD_MS } from "./jobs.ts";
import type { World } from "./world.ts";

/** `Job` is its version's key. */
type Stored = Omit<PlacedAllocation, "Job"> & { readonly Job: number };
type Pair<Row> = { readonly before: Row | undefined; readonly after: Row };

const slotOf = ({ Name }: Stored): number => Number(/(\d+)\]$/.exec(Name)?.[1]);
const serves = (allocation: Stored | undefined): boolean =>
  allocation?.DesiredStatus === "run" && !allocation.isCanary && !isTerminal(allocation.state.ClientStatus);
const programOf = ({ TaskGroups }: Job): string =>
  JSON.stringify(TaskGroups[0]?.Tasks.map(({ Name, Driver, Config, Resources }) => [Name, Driver, Config, Resources]));
const isPromoted = (deployment: Deployment | undefined): boolean => deployment?.TaskGroups.g?.Promoted === true;

export class Auditor {
  /** What an operator has asked for, whether or not the agent answered. */
  readonly promotionsAsked = new Set<string>();
  readonly stopsAsked = new Set<string>();
  /** Known once the latest request about it has been acknowledged. */
  eligibility: { isEligible?: boolean } = {};
  isClockSetBack = false;
  /** By the host's clock, the latest that the next launch may be for. */
  launchDueMs: number | undefined;
  readonly tally = { gated: 0, promoted: 0, drained: 0, launched: 0 };
  readonly #world: World;
  /** By key, the versions that may run only as canaries. */
  readonly #gated = new Map<number, Job>();
  readonly #latest = new Map<string, number>();
  readonly #launched = new Set<number>();
  #wasCronPurged = false;

  constructor(world: World) {
    this.#world = world;
  }

  /** Call just before `changes` are stored. */
  audit(changes: readonly Change[]): void {
    const { store } = this.#world;
    const pairs = <Row>(wanted: Table, only?: string): Pair<Row>[] =>
      changes
        .filter(({ table, key, value }) => table === wanted && value && key === (only ?? key))
        .map(({ table, key, value }) => ({ before: store.get(table, key) as Row | undefined, after: value as Row }));
    const added = pairs<JobVersion>("versions").flatMap(({ before, after }) => (before ? [] : after.job));
    const allocations = pairs<Stored>("allocations");
    if (pairs<{ JobID: string; purged: boolean }>("jobs").some(({ after }) => after.JobID === CRON_JOB && after.purged))
      this.#wasCronPurged = true;
    this.#checkCanaries(added, allocations, pairs("deployments"));
    this.#checkDrain(pairs<NodeStanding>("meta", "standing")[0]?.after, allocations);
    for (const job of added) this.#checkLaunch(job);
  }

  #checkCanaries(
    added: readonly Job[],
    changed: readonly Pair<Stored>[],
    deployments: readonly Pair<Deployment>[],
  ): void {
    const world = this.#world;
    if (added.length + changed.length + deployments.length === 0) return;
    const earlier = world.store.values("allocations") as Stored[];
    const later = new Map([...earlier, ...changed.map(({ after }) => after)].map((each) => [each.ID, each]));
    const promotions = deployments.filter(({ before, after }) => isPromoted(after) && !isPromoted(before));
    for (const { after } of promotions) this.#checkPromotion(after, [...later.values()]);
    for (const job of added) {
      this.#latest.set(job.ID, job.JobModifyIndex);
      // Of several steps in one write, the order cannot be told.
      const isSole = added.every((other) => other === job || other.ID !== job.ID) && promotions.length === 0;
      const disturbs = (each: Stored): boolean =>
        each.JobID === job.ID &&
        serves(each) &&
        !this.#mayStop(later.get(each.ID) ?? each, job) &&
        programOf((world.store.get("versions", `${each.Job}`) as JobVersion).job) !== programOf(job);
      if (!isSole || job.Stop || !job.TaskGroups[0]?.Update?.Canary || !earlier.some(disturbs)) continue;
      this.#gated.set(job.JobModifyIndex, job);
      this.tally.gated++;
    }
    for (const { before, after } of changed) {
      const name = `${after.ID.slice(0, 8)} (${after.Name})`;
      if (this.#gated.has(after.Job) && !after.isCanary) world.violate(`${name} runs a version that is not promoted`);
      const gated = this.#gated.get(this.#latest.get(after.JobID) ?? 0);
      if (gated && serves(before) && after.DesiredStatus !== "run" && !this.#mayStop(after, gated))
        world.violate(`${name} is stopped before a promotion`);
    }
  }

  #mayStop(allocation: Stored, job: Job): boolean {
    const { ID, DesiredTransition, state } = allocation;
    const isSurplus = slotOf(allocation) >= (job.TaskGroups[0]?.Count ?? 0);
    return (
      isSurplus || this.stopsAsked.has(ID) || DesiredTransition?.Migrate === true || isTerminal(state.ClientStatus)
    );
  }

  #checkPromotion({ ID, JobModifyIndex }: Deployment, allocations: readonly Stored[]): void {
    const { Canary = 0, AutoPromote } = this.#gated.get(JobModifyIndex)?.TaskGroups[0]?.Update ?? {};
    if (!this.#gated.delete(JobModifyIndex)) return;
    this.tally.promoted++;
    const healthy = allocations.filter(({ state }) => state.health?.deploymentId === ID && state.health.healthy);
    if (healthy.length < Canary) this.#world.violate(`${healthy.length} of ${Canary} canaries were enough to promote`);
    if (!AutoPromote && !this.promotionsAsked.has(ID)) this.#world.violate("canaries are promoted unasked");
  }

  #checkDrain(written: NodeStanding | undefined, changed: readonly Pair<Stored>[]): void {
    const world = this.#world;
    const before = world.store.get("meta", "standing") as NodeStanding | undefined;
    const staysClosed = before?.isEligible === false && (written ?? before).eligibleSinceMs === before.eligibleSinceMs;
    const placed = changed.find((each) => !each.before)?.after;
    if (staysClosed && placed) world.violate(`${placed.Name} is placed on an ineligible node`);
    if (!before?.drain || written?.lastDrain?.Status !== "complete") return;
    this.tally.drained++;
    const [left] = world.living();
    if (left) world.violate(`the drain is complete, and ${left.runId} still runs`);
  }

  #checkLaunch({ ID, ParentID, Stop, Version }: Job): void {
    const world = this.#world;
    const followingMs = (Math.floor((world.clock.now() + world.clockOffsetMs) / PERIOD_MS) + 1) * PERIOD_MS;
    if (ID === CRON_JOB) this.launchDueMs = Stop ? undefined : (this.launchDueMs ?? followingMs);
    if (ParentID !== CRON_JOB || Version > 0) return;
    this.tally.launched++;
    const forMs = Number(ID.split("-").at(-1)) * 1000;
    // A purge forgets the last launch, and a clock that is set back may then come to its time again.
    const mayRepeat = this.#wasCronPurged && this.isClockSetBack;
    // A second launch for one time would be named for the second after it.
    if (!mayRepeat && (this.#launched.has(forMs) || forMs % PERIOD_MS !== 0)) world.violate(`${ID} doubles a launch`);
    if (!this.isClockSetBack && forMs > (this.launchDueMs ?? Infinity)) world.violate(`a launch before ${ID} is lost`);
    this.#launched.add(forMs);
    if (this.launchDueMs !== undefined) this.launchDueMs = followingMs;
  }
}
