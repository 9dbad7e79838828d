// What must hold at every moment. It is read from the kernel, never asked of the code under test.
import type { FakeProcess } from "@cgwarden/fake-fs";
import type { Job } from "@cgwarden/jobspec";
import type { FakeRun } from "../../src/keeper/fake-host.test-support.ts";
import { madeFor } from "./hooks.ts";
import { type Owed, owedTo } from "./jobs.ts";
import type { Member, World } from "./world.ts";

export const groupName = ({ allocationId, task }: Member): string => `${allocationId}.${task}`;
const describe = (member: Member): string =>
  `${member.allocationId.slice(0, 8)}.${member.task} (pid ${member.process.pid})`;
const isReserved = (process: FakeProcess): boolean => /\/reserve(\.slice)?\//.test(process.cgroup("cpuset") ?? "");

function opens(process: FakeProcess, major: number, minor: number): boolean {
  try {
    process.openDevice("c", major, minor, "rw");
    return true;
  } catch {
    return false;
  }
}

function observe({ kernel, isV2 }: World, process: FakeProcess): Owed {
  const read = (controller: string, file: string): string =>
    kernel.ports.files.read(`${process.cgroup(controller)}/${file}`).trim();
  return {
    cores: isReserved(process) ? process.cpus().length : 0,
    memoryBytes: Number(read("memory", isV2 ? "memory.max" : "memory.limit_in_bytes")),
    pids: read("pids", "pids.max"),
    capped: !/^(max|-1)/.test(read("cpu", isV2 ? "cpu.max" : "cpu.cfs_quota_us")),
    opens200: opens(process, 60, 200),
    opens201: opens(process, 60, 201),
  };
}

function checkPlace({ isV2 }: World, member: Member): string | undefined {
  const name = groupName(member);
  for (const controller of isV2 ? ["memory"] : ["memory", "cpu", "pids", "freezer", "devices", "cpuset"]) {
    const path = member.process.cgroup(controller) ?? "";
    const shares = controller === "cpuset" && path.endsWith("/share");
    if (!shares && !path.endsWith(isV2 ? `/${name}.scope` : `/${name}`)) return `is outside its cgroup, in ${path}`;
  }
  return undefined;
}

const versionsOf = ({ versions }: World, { allocationId }: Member): Job[] => versions.get(allocationId) ?? [];

/** What each of these versions of its job gives the task. */
function owedBy(versions: readonly Job[], { task }: Member): Owed[] {
  const tasks = versions.flatMap(({ TaskGroups }) => TaskGroups[0]?.Tasks ?? []);
  return tasks.filter(({ Name }) => Name === task).map(owedTo);
}

/** Whether a version that shares follows one that reserves. */
function mayGiveCoresBack(world: World, member: Member): boolean {
  const oldestFirst = versionsOf(world, member).toSorted((a, b) => a.Version - b.Version);
  const reserves = owedBy(oldestFirst, member).map(({ cores }) => cores > 0);
  return reserves.includes(true) && reserves.includes(false, reserves.indexOf(true));
}

/** During an update each limit may be that of any version of the job; once `settled`, only of the last. */
function checkLimits(world: World, member: Member, settled: boolean): string | undefined {
  // v1 cannot go from no filter to a filter in one write, so the backend freezes the task meanwhile.
  if (member.process.frozen) return settled ? "is left frozen" : undefined;
  if (!opens(member.process, 1, 3)) return "has lost /dev/null";
  if (world.tampered.has(groupName(member))) return undefined;
  const allowed = owedBy(versionsOf(world, member), member).slice(settled ? -1 : 0);
  for (const [key, found] of Object.entries(observe(world, member.process))) {
    const values = allowed.map((owed) => owed[key as keyof Owed]);
    // A change of cores goes through the union of the old set and the new.
    const widened = key === "cores" && found > 0 && new Set(values).size > 1;
    if (!widened && !values.includes(found)) return `has ${key} ${found}, not ${[...new Set(values)].join(" or ")}`;
  }
  return undefined;
}

/** Two groups never reserve one core. Only a task that may be giving its cores back meets sharers on them. */
function checkCores(world: World): void {
  const users = world.living().map((member) => ({
    owner: groupName(member),
    process: member.process,
    leaving: mayGiveCoresBack(world, member),
  }));
  const { stranger } = world;
  if (stranger?.process.alive) users.push({ owner: "the stranger", process: stranger.process, leaving: false });
  const claims = users.map((user) => ({ ...user, cpus: user.process.cpus(), reserved: isReserved(user.process) }));
  for (const claim of claims.filter(({ reserved }) => reserved)) {
    const rivals = claims.filter(({ owner, reserved }) => owner !== claim.owner && (reserved || !claim.leaving));
    const rival = rivals.find(({ cpus }) => cpus.some((cpu) => claim.cpus.includes(cpu)));
    if (rival) world.violate(`${claim.owner} has reserved ${claim.cpus}, but ${rival.owner} runs on ${rival.cpus}`);
  }
}

function checkMember(world: World, member: Member, settled: boolean): void {
  const problem = checkPlace(world, member) ?? checkLimits(world, member, settled);
  if (problem) world.violate(`${describe(member)} ${problem}`);
}

export function checkInvariants(world: World, settled = false): void {
  for (const member of world.living()) checkMember(world, member, settled);
  checkCores(world);
  if (world.stranger?.process.signals.length) world.violate("the stranger's process was signalled");
}

/** The invariants that a write to `path`, or an eBPF command, can have broken. */
export function checkAfterWrite(world: World, path: string): void {
  const concernsAll = !path.startsWith("/") || path.endsWith("/cgroup.subtree_control");
  for (const member of world.living()) {
    if (concernsAll || path.includes(groupName(member))) checkMember(world, member, false);
  }
  if (concernsAll || /cpus$|procs$/.test(path)) checkCores(world);
}

/** Called at a task's first instruction. */
export function checkStart(world: World, { launch, process }: FakeRun): void {
  const [allocationId = "", task = ""] = launch.id.split(".");
  const member = { process, runId: launch.id, allocationId, task, isMain: true };
  world.note(`${describe(member)} is launched as run ${launch.id.split(".").at(-1)}`);
  const twin = world.living().find((other) => groupName(other) === groupName(member));
  if (twin) world.violate(`${describe(member)} runs twice: pid ${twin.process.pid} of ${twin.runId} lives`);
  if (world.runIds.has(launch.id) && !world.keeperDied) world.violate(`the run ${launch.id} was started again`);
  world.runIds.add(launch.id);
  world.members.push(member);
  const given = Object.values(launch.env);
  const lacking = madeFor(allocationId, task).find((thing) => !world.made.has(thing) || !given.includes(thing));
  if (world.hasHooks && lacking) world.violate(`${describe(member)} is launched without ${lacking}`);
  checkMember(world, member, false);
  checkCores(world);
}

const SETBACK = /(Setup|Driver|Cleanup) Failure|Limits Not Updated/;
/** The injected errnos, the full disk, the missing command, and cores that someone else has or has yet to give up. */
const EXCUSE = /\b(ENOMEM|EIO|EBUSY|EMFILE|ENOSPC)\b|"missing"|cannot reserve|no core is left/;

/** A task is held up only by what the history did to it, never by what an earlier fault left behind. */
export function checkEvent(world: World, event: string): void {
  world.note(event);
  const [task = "", what = ""] = event.split(/ (.*)/);
  if (world.cutOffByReboot.has(task) && /^(Not Restarting|Restarting: Task restarting in (?!0s))/.test(what))
    world.violate(`a reboot spent a restart attempt: ${event}`);
  if (/^(Restarting|Setup Failure|Driver Failure|Started)/.test(what)) world.cutOffByReboot.delete(task);
  if (SETBACK.test(event) && !EXCUSE.test(event)) world.violate(event);
}
