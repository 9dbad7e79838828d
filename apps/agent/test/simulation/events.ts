// What can happen in one step of a history.
import { openCgroups } from "@cgwarden/cgroups";
import { messageOf } from "../../src/model/errors.ts";
import { isActive } from "../../src/model/scheduler-records.ts";
import { Latch } from "../../src/util/latch.ts";
import { Agent, type Parts, upkeep } from "./agent.ts";
import { groupName } from "./invariants.ts";
import { CRON_JOB, describeJob, type JobSketch, randomJob, toJob, withOtherLimits } from "./jobs.ts";
import { type Member, PARENT, type World } from "./world.ts";

type Event = (world: World) => void | Promise<void>;

const DAY_MS = 86_400_000;
const JOB_IDS = ["web", "web", "db", "db", "batch", "batch", CRON_JOB];
const refOf = (JobID: string) => ({ Namespace: "default", JobID });

/** Does not wait for the answer, so that later steps can overlap it. */
function request(world: World, what: string, send: (parts: Parts) => unknown): void {
  const { agent } = world;
  const parts = agent?.alive ? agent.parts : undefined;
  if (!parts) return;
  world.note(`> ${what}`);
  (async () => send(parts))().catch((error) => {
    if (error instanceof TypeError || error instanceof RangeError) world.violate(`${what} threw ${error.stack}`);
    else if (agent?.alive) world.note(`refused: ${messageOf(error)}`);
  });
}

function register(world: World, sketch: JobSketch): void {
  const job = toJob(sketch);
  request(world, `submit ${sketch.id}: ${describeJob(sketch)}`, async ({ scheduler }) => {
    world.sketches.set(sketch.id, sketch);
    await scheduler.register(job);
    if (world.sketches.get(sketch.id) === sketch && sketch.type === "service") world.acknowledged.add(sketch.id);
  });
}

const submit: Event = (world) => register(world, randomJob(world.dice, world.dice.of(JOB_IDS)));

function onJob(act: (world: World, sketch: JobSketch) => void): Event {
  return (world) => {
    const sketch = world.dice.of([...world.sketches.values()]);
    return sketch ? act(world, sketch) : submit(world);
  };
}

const update = onJob((world, sketch) => register(world, withOtherLimits(world.dice, sketch)));

const scale = onJob((world, { id }) => {
  const count = world.dice.roll(4);
  request(world, `scale ${id} to ${count}`, ({ scheduler }) => scheduler.scale(refOf(id), { group: "g", count }));
});

const stop = onJob((world, { id }) => {
  const purge = world.dice.oneIn(3);
  request(world, `${purge ? "purge" : "stop"} ${id}`, ({ scheduler }) => {
    world.sketches.delete(id);
    world.acknowledged.delete(id);
    return scheduler.deregister(refOf(id), { purge });
  });
});

function onProcess(what: string, act: (member: Member, world: World) => void): Event {
  return (world) => {
    const member = world.dice.of(
      world.living().filter(({ process }) => !process.frozen && process.signals.length === 0),
    );
    if (!member) return submit(world);
    world.note(`> ${member.allocationId.slice(0, 8)}.${member.task} (pid ${member.process.pid}): ${what}`);
    return act(member, world);
  };
}

const exit = onProcess("exit", ({ process }, { dice }) => process.exit(dice.of([0, 1])));
const outOfMemory = onProcess("outgrow its memory", ({ process }) => process.allocate(2 ** 30));
const grow = onProcess("use 48 MiB more", ({ process }) => process.allocate(48 * 2 ** 20));

const daemonize = onProcess("fork a daemon", (member, world) => {
  const options = { ignoredSignals: ["SIGINT", "SIGTERM"] as const, exitDelayMs: world.dice.of([0, 5, 300]) };
  try {
    world.members.push({ ...member, isMain: false, process: member.process.fork(options) });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EAGAIN") throw error;
  }
});

const operate = onProcess("an operator steps in", ({ allocationId }, world) => {
  const allTasks = world.dice.oneIn(2);
  if (world.dice.oneIn(2))
    request(world, "stop the allocation", ({ scheduler }) => {
      world.auditor.stopsAsked.add(allocationId);
      return scheduler.stopAllocation(allocationId);
    });
  else
    request(world, `restart, all tasks: ${allTasks}`, ({ runner }) => runner.get(allocationId)?.restart({ allTasks }));
});

const steer: Event = (world) => {
  const kind = world.dice.of(["promote", "promote", "promote", "promote", "pause", "resume", "fail"]);
  const deployment = world.dice.of(world.agent?.parts?.scheduler.state.deployments().filter(isActive) ?? []);
  if (!deployment) return update(world);
  request(world, `${kind} the deployment of ${deployment.JobID}`, ({ scheduler }) => {
    if (kind === "promote") world.auditor.promotionsAsked.add(deployment.ID);
    return scheduler.steerDeployment(deployment.ID, { kind });
  });
};

const revert = onJob((world, { id }) => {
  const version = world.dice.roll(3);
  request(world, `revert ${id} to ${version}`, ({ scheduler }) => {
    // That version may be a stopped one.
    world.sketches.delete(id);
    world.acknowledged.delete(id);
    return scheduler.revert(refOf(id), { version });
  });
});

/** Most often it ends the drain that is under way, so that most of a history runs tasks. */
const drain: Event = (world) => {
  const isEligible = world.agent?.parts?.scheduler.state.standing?.().isEligible === false && !world.dice.oneIn(4);
  const spec = { Deadline: world.dice.of([-1, 2e9, 20e9]), IgnoreSystemJobs: false };
  request(world, isEligible ? "end the drain" : `drain by ${spec.Deadline / 1e9}s`, async ({ scheduler }) => {
    const asked: { isEligible?: boolean } = {};
    world.auditor.eligibility = asked;
    await scheduler.setDrain(isEligible ? { markEligible: true } : { spec });
    asked.isEligible = isEligible;
  });
};

const endDrain: Event = (world) =>
  (world.agent?.parts?.scheduler.state.standing?.().isEligible === false ? drain : update)(world);

const tamper = onProcess("an outsider changes its pids.max", (member, world) => {
  // A limit that the task never asked for is not the agent's to put back.
  const path = `${member.process.cgroup("pids")}/pids.max`;
  if (world.kernel.ports.files.read(path) === "max\n") return;
  world.kernel.ports.files.write(path, "99");
  world.tampered.add(groupName(member));
});

const keepUp: Event = (world) => request(world, "upkeep", upkeep);
const collect: Event = (world) => request(world, "collect garbage", ({ scheduler }) => scheduler.collectGarbage());

const injectErrno: Event = (world) => {
  const { dice, agent } = world;
  const fault = {
    code: dice.of(["ENOMEM", "EIO", "EBUSY", "EMFILE"]),
    operation: dice.of(["write", "write", "write", "mkdir", "rmdir", "read", "bpf", "lock", "watch", "list"]),
    skip: dice.roll(dice.of([2, 12])),
    times: dice.of([1, 1, 3]),
  };
  world.note(`> inject ${JSON.stringify(fault)}`);
  if (agent) world.faults.push(world.kernel.inject({ ...fault, pid: agent.client.process.pid }));
  return dice.of([submit, update, stop, exit])(world);
};

const fillDisk: Event = (world) => {
  world.note("> the disk fills up");
  world.diskFull = true;
  world.clock.after(world.dice.of([20, 1000, 10_000]), () => {
    world.note("the disk has room");
    world.diskFull = false;
  });
};

function armCrash(world: World): void {
  const { dice, agent } = world;
  const [inKernel, count] = [dice.oneIn(2), 1 + dice.roll(dice.of([4, 12, 30]))];
  world.note(`> crash after ${count} writes to ${inKernel ? "the kernel" : "the disk or the keeper"}`);
  if (inKernel) agent?.client.crashAfterWrites(count);
  else agent?.crashAfterOtherWrites(count);
}

const crashSoon: Event = (world) => {
  armCrash(world);
  return world.dice.of([submit, update, update, scale, stop, exit, steer, steer, drain])(world);
};

const crashWithKeeper: Event = (world) => {
  world.note("> kill the agent and the keeper");
  world.agent?.crash();
  world.keeper.forgetAll();
  world.keeperDied = true;
};

const reboot: Event = (world) => {
  world.note("> reboot");
  world.reboot();
  // A host with no battery for its clock.
  if (world.dice.oneIn(3)) world.setClock(-365 * DAY_MS);
};

const stepClock: Event = (world) => {
  const stepMs = world.dice.of([-400, -5000, -3_600_000, -30 * DAY_MS, 5000, 3_600_000]);
  world.note(`> the clock is set by ${stepMs} ms`);
  world.setClock(stepMs);
};

const stallKeeper: Event = (world) => {
  if (world.keeperStall) return;
  const stall = new Latch();
  world.note("> the keeper is stopped");
  world.keeperStall = stall;
  world.clock.after(world.dice.of([50, 3000, 30_000]), () => world.keeperStall === stall && world.resumeKeeper());
  return world.dice.of([submit, update, stop, exit])(world);
};

const failWrites: Event = (world) => {
  world.note("> some writes to the disk fail");
  world.failingWrites = 1 + world.dice.roll(3);
  return world.dice.of([submit, update, scale, stop, exit, steer])(world);
};

export function startAgent(world: World, cores = world.cores): Promise<void> {
  world.note(`> start the agent on cores ${cores}`);
  world.agent = new Agent(world);
  return world.agent.start(cores);
}

/** What a service manager does. */
export const revive: Event = (world) => {
  void startAgent(world);
  if (world.dice.oneIn(4)) armCrash(world);
};

const changeCores: Event = async (world) => {
  const { agent, dice, clock } = world;
  if (!agent?.parts) return;
  world.note("> stop the agent");
  await clock.run(Promise.race([agent.stop(), agent.client.process.exited]), 60_000);
  agent.crash();
  void startAgent(world, dice.of(["0-5", "0-3", "2-5", "0-2", "3-5", "0-1,4-5"]));
  if (dice.oneIn(3)) armCrash(world);
};

/** Another program, such as `run`, takes a core under the same parent, or gives it back. */
export const stranger: Event = async (world) => {
  const { kernel, clock } = world;
  const leaving = world.stranger;
  world.stranger = undefined;
  world.note(`> a stranger ${leaving ? "leaves" : "asks for a core"}`);
  if (leaving) return clock.run(leaving.leave(), 600_000);
  const client = kernel.connect();
  const arrive = async () => {
    const cgroups = await openCgroups({ ports: client.ports, parent: PARENT });
    const group = await cgroups.create("stranger", { cores: 1 });
    const leave = () => group.destroy().then(client.crash);
    world.stranger = { process: kernel.spawn({ cgroup: group.membership }), leave };
  };
  await clock.run(arrive(), 600_000).catch((error) => {
    world.note(`refused: ${messageOf(error)}`);
    client.crash();
  });
};

const WEIGHTED: readonly (readonly [number, Event])[] = [
  [10, submit],
  [10, update],
  [5, scale],
  [4, stop],
  [6, steer],
  [1, revert],
  [1, drain],
  [5, endDrain],
  [6, exit],
  [3, outOfMemory],
  [2, grow],
  [4, daemonize],
  [3, operate],
  [2, tamper],
  [6, keepUp],
  [2, collect],
  [8, injectErrno],
  [2, fillDisk],
  [8, crashSoon],
  [1, crashWithKeeper],
  [2, reboot],
  [3, stepClock],
  [2, stallKeeper],
  [3, failWrites],
  [3, changeCores],
  [3, stranger],
];

export const EVENTS: readonly Event[] = WEIGHTED.flatMap(([weight, event]) => Array<Event>(weight).fill(event));
