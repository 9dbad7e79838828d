// What must hold once the faults have stopped: nothing is stuck, and after the last job nothing is left.
import { formatCpuSet } from "@cgwarden/core";
import { isTerminal } from "../../src/model/allocation.ts";
import { awaitsPromotion, type PlacedAllocation } from "../../src/model/scheduler-records.ts";
import type { Table } from "../../src/ports/store.ts";
import { type Parts, upkeep } from "./agent.ts";
import { startAgent, stranger } from "./events.ts";
import { checkInvariants } from "./invariants.ts";
import { CRON_JOB } from "./jobs.ts";
import type { World } from "./world.ts";

/** Longer than any chain of delays and deadlines in the random jobs. */
const SETTLE_MS = 150_000;
const STOP_MS = 30_000;
const TABLES: readonly Table[] = ["jobs", "versions", "allocations", "evaluations", "deployments", "runner"];

/** Why the allocation's processes are not what its records say. */
function mismatch(world: World, { runner, clock }: Parts, allocation: PlacedAllocation): string | undefined {
  const { ID, DesiredStatus, state } = allocation;
  const members = world.living().filter(({ allocationId }) => allocationId === ID);
  const left = [...world.made].find((thing) => thing.startsWith(ID));
  if (isTerminal(state.ClientStatus) && left) return `has ended, but ${left} is not stopped`;
  if (isTerminal(state.ClientStatus)) return members.length > 0 ? "has ended, but has processes" : undefined;
  // Once `reservable_cores` has shrunk, a poststop task may have to wait for other jobs to give its cores back.
  const lacksCores = state.TaskStates.cleanup?.Events.some(({ DisplayMessage }) =>
    /cannot reserve/.test(DisplayMessage),
  );
  if (DesiredStatus !== "run") return lacksCores && world.haveCoresChanged ? undefined : "should have stopped";
  const tasks = Object.entries(runner.get(ID)?.state.TaskStates ?? {});
  for (const [name, { State }] of tasks) {
    // With the keeper's record gone, the oldest process in the cgroup is taken for the task.
    const adoptable = world.keeperDied && State === "running";
    const lives = members.some(({ task, isMain }) => task === name && (isMain || adoptable));
    if (lives !== (State === "running"))
      return `has the task ${name} ${State}, which ${lives ? "lives" : "has no process"}`;
  }
  const waits = tasks.some(
    ([, { State, Events }]) =>
      State === "pending" &&
      Events.some(({ Type, atMs }) => Type === "Restarting" && Math.abs(clock.now() - atMs) < 90_000),
  );
  if (members.length === 0 && !waits) return "neither runs nor waits to restart";
  return state.ClientStatus === runner.get(ID)?.state.ClientStatus ? undefined : "has a stale status in the scheduler";
}

function problemsOf(world: World, parts: Parts): string[] {
  const { scheduler } = parts;
  const problems = scheduler.state.allocations().flatMap((allocation) => {
    const problem = mismatch(world, parts, allocation);
    return problem ? `${allocation.ID.slice(0, 8)} ${problem}` : [];
  });
  for (const { allocationId } of world.living()) {
    if (!scheduler.state.allocation(allocationId)) problems.push(`${allocationId} runs, unknown to the scheduler`);
  }
  for (const JobID of world.acknowledged) {
    const job = scheduler.state.job({ Namespace: "default", JobID });
    if (!job || job.Stop) problems.push(`the job ${JobID} is lost`);
  }
  for (const { ID: JobID, Namespace, ParentID, Type, Stop, TaskGroups } of scheduler.state.jobs()) {
    const ref = { Namespace, JobID };
    const all = scheduler.state.allocations(ref);
    const wanted = Stop ? 0 : (TaskGroups[0]?.Count ?? 0);
    const [deployment] = scheduler.state.deployments(ref);
    const isWaiting = deployment?.Status === "running" && Object.values(deployment.TaskGroups).some(awaitsPromotion);
    const running = all.filter(({ state }) => !isTerminal(state.ClientStatus));
    const live = running.filter(({ isCanary }) => !isCanary);
    if (live.length < running.length && !isWaiting) problems.push(`${JobID} has a canary that waits for nothing`);
    const isBlocked = (scheduler.progress(ref)?.blocked.length ?? 0) > 0;
    if (ParentID && wanted > 0 && !isBlocked && all.length === 0) problems.push(`the launch ${JobID} was never placed`);
    const { AutoPromote, HealthyAllocs, DesiredCanaries } = deployment?.TaskGroups.g ?? {};
    if (isWaiting && AutoPromote && HealthyAllocs === DesiredCanaries) problems.push(`${JobID} is not promoted`);
    const excused =
      Type === "batch" ||
      isBlocked ||
      isWaiting ||
      all.some(({ state }) => state.ClientStatus === "failed") ||
      deployment?.Status === "failed";
    if (live.length > wanted || (live.length < wanted && !excused))
      problems.push(`${JobID} has ${live.length} of ${wanted}`);
    if (new Set(live.map(({ Name }) => Name)).size < live.length) problems.push(`${JobID} has one index twice`);
  }
  const { launchDueMs = Infinity, isClockSetBack } = world.auditor;
  if (!isClockSetBack && world.clock.now() + world.clockOffsetMs > launchDueMs) problems.push("a launch is overdue");
  return problems;
}

/** A drain must have outlasted the faults, and must end. Then the node and the deployments are let go on. */
async function resumeWork(world: World, { scheduler }: Parts): Promise<void> {
  const { clock, auditor } = world;
  const { isEligible, drain } = scheduler.state.standing?.() ?? {};
  if (isEligible !== (auditor.eligibility.isEligible ?? isEligible)) world.violate("the node's eligibility is lost");
  if (drain) await clock.advance(SETTLE_MS);
  if (scheduler.state.standing?.().drain) world.violate("stuck: the drain does not end");
  await clock.run(scheduler.setDrain({ markEligible: true }), SETTLE_MS);
  for (const { ID, Status } of scheduler.state.deployments()) {
    if (Status === "paused") await clock.run(scheduler.steerDeployment(ID, { kind: "resume" }), SETTLE_MS);
  }
}

/** Gives the agent back, or nothing if the history has failed. */
export async function checkNothingIsStuck(world: World): Promise<Parts | undefined> {
  const { clock } = world;
  world.note("> the faults end");
  world.heal();
  world.agent?.client.crashAfterWrites(Number.POSITIVE_INFINITY);
  world.agent?.crashAfterOtherWrites(Number.POSITIVE_INFINITY);
  if (world.stranger) await stranger(world);
  await clock.advance(30_000);
  // With the keeper's record gone, a poststop task's daemon is taken for the task, and holds up its successor.
  for (const { task, isMain, process } of world.living()) {
    if (world.keeperDied && task === "cleanup" && !isMain) process.exit(0);
  }
  if (!world.agent?.alive) await clock.run(startAgent(world), SETTLE_MS);
  // A migration that was cut short may have handed out cores beyond the old set.
  if (!world.agent?.alive) await clock.run(startAgent(world, "0-5"), SETTLE_MS);
  const parts = world.agent?.parts;
  if (!parts || !world.agent?.alive) return void world.violate(`the agent does not start: ${world.agent?.failure}`);
  await clock.run(upkeep(parts), SETTLE_MS);
  await resumeWork(world, parts);
  await clock.advance(SETTLE_MS);
  await clock.run(upkeep(parts), SETTLE_MS);
  world.tampered.clear();
  // A task that keeps failing is never at rest, so a problem counts only if it lasts.
  let lasting = problemsOf(world, parts);
  for (let look = 0; look < 8 && lasting.length > 0; look++) {
    await clock.advance(1700);
    const now = problemsOf(world, parts);
    lasting = lasting.filter((problem) => now.includes(problem));
  }
  for (const problem of lasting) world.violate(`stuck: ${problem}`);
  checkInvariants(world, true);
  return world.violations.length === 0 ? parts : undefined;
}

function cgroupsOf(world: World, directory: string): string[] {
  const names = world.kernel.ports.files.listDirectories(directory);
  return names.flatMap((name) => [`${directory}/${name}`, ...cgroupsOf(world, `${directory}/${name}`)]);
}

function isPoststopRetrying({ runner }: Parts): boolean {
  return runner.list().some(({ state }) => {
    const { State = "dead", Events = [] } = state.TaskStates.cleanup ?? {};
    return State !== "dead" && Events.some(({ Type }) => Type === "Restarting");
  });
}

/** Only a poststop task that has restart delays to wait out gets longer than `STOP_MS`. */
async function waitForStops({ clock }: World, parts: Parts): Promise<void> {
  const latestMs = clock.now() + SETTLE_MS;
  for (let untilMs = clock.now() + STOP_MS; clock.now() < Math.min(untilMs, latestMs); ) {
    await clock.advance(5000);
    if (isPoststopRetrying(parts)) untilMs = clock.now() + STOP_MS;
  }
}

export async function checkNothingLeaks(world: World, parts: Parts): Promise<void> {
  const { scheduler, cgroups } = parts;
  const { clock, kernel, keeper, store, folders } = world;
  const leak = (what: string, found: readonly unknown[]): void => {
    if (found.length > 0) world.violate(`leaked ${what}: ${found.map((each) => JSON.stringify(each).slice(0, 160))}`);
  };
  world.note("> purge every job");
  const purge = (JobID: string): Promise<unknown> =>
    clock.run(scheduler.deregister({ Namespace: "default", JobID }, { purge: true }), SETTLE_MS);
  if (scheduler.state.jobs().some(({ ID }) => ID === CRON_JOB)) await purge(CRON_JOB);
  for (const { ID } of scheduler.state.jobs()) await purge(ID);
  await waitForStops(world, parts);
  leak(
    "processes",
    kernel.processes().map(({ pid }) => pid),
  );
  leak(
    "cgroups",
    cgroupsOf(world, "/sys/fs/cgroup").filter((path) => /[0-9a-f]{12}\.|stranger/.test(path)),
  );
  leak("what hooks made", [...world.made]);
  const cores = await clock.run(cgroups.cores(), SETTLE_MS);
  if (formatCpuSet(cores?.shared ?? []) !== formatCpuSet(cores?.all ?? [])) leak("cores", [cores]);
  await clock.run(scheduler.collectGarbage(), SETTLE_MS);
  leak("folders", [...folders.files.keys()]);
  for (const table of TABLES) leak(`records in ${table}`, store.values(table));
  for (const { launch } of keeper.runs) if (await keeper.recover(launch, [])) leak("the keeper's record", [launch.id]);
  await clock.run(world.agent?.stop() ?? Promise.resolve(), SETTLE_MS);
  await clock.advance(10_000);
  if (clock.pending > 0) leak("timers", [clock.pending]);
}
