import { describe, expect, test } from "vitest";
import { allocationOf, createRig, task } from "../support/runner-rig.ts";

const MIB = 2 ** 20;
const restart = (attempts, mode, delay = "1s", interval = "30s") =>
  `restart {\nattempts = ${attempts}\nmode = "${mode}"\ndelay = "${delay}"\ninterval = "${interval}"\n}\n`;
const stopped = (allocation) => ({ ...allocation, DesiredStatus: "stop" });

describe.each(["v2", "v1"])("on %s", (layout) => {
  test("a batch task that exits with 0 completes and leaves no cgroup", async () => {
    const rig = await createRig({ layout });
    await rig.apply(allocationOf(task("t", "exit 0"), { type: "batch" }));
    expect(rig.types("t")).toEqual(["Received", "Task Setup", "Started", "Terminated"]);
    expect(rig.state().ClientStatus).toBe("complete");
    expect(await rig.cgroups.list()).toEqual([]);
  });

  test("a task that exits at once is restarted every time, in a cgroup with its limits", async () => {
    const rig = await createRig({ layout });
    await rig.apply(allocationOf(restart(5, "delay", "1s", "5s") + task("t", "exit 0")), 30_000);
    expect(rig.runsOf("t").length).toBeGreaterThanOrEqual(30);
    expect(rig.runsOf("t").every(({ launch }) => launch.cgroup)).toBe(true);
    expect((await rig.limitsOf("t")).memory.maxBytes).toBe(300 * MIB);
  });

  test("a start makes the cgroup again when someone has removed it", async () => {
    const rig = await createRig({ layout });
    await rig.apply(allocationOf(restart(5, "fail") + task("t", "exit 1 500")), 1000);
    const { cgroup } = rig.runsOf("t")[0].launch;
    rig.kernel.ports.files.rmdir(cgroup.directory ?? cgroup.directories.find((path) => path.includes("memory")));
    await rig.clock.advance(700);
    expect(rig.processOf("t").alive).toBe(true);
    expect((await rig.limitsOf("t")).memory.maxBytes).toBe(300 * MIB);
  });

  test("a stop kills what ignores the signal, and its daemonized children, after kill_timeout", async () => {
    const rig = await createRig({ layout });
    const allocation = allocationOf(task("t", "stubborn", 'kill_timeout = "2s"\nkill_signal = "SIGTERM"'));
    await rig.apply(allocation);
    const main = rig.processOf("t");
    main.fork();
    await rig.apply(stopped(allocation), 1900);
    expect([main.alive, main.signals]).toEqual([true, ["SIGTERM"]]);
    await rig.clock.advance(1000);
    expect(rig.kernel.processes()).toEqual([]);
    expect(rig.types("t").slice(-3)).toEqual(["Killing", "Terminated", "Killed"]);
    expect([rig.state().ClientStatus, await rig.cgroups.list()]).toEqual(["complete", []]);
  });

  test("children of a task that has exited do not live on into its next run", async () => {
    const rig = await createRig({ layout });
    await rig.apply(allocationOf(task("t", "sleep")));
    const child = rig.processOf("t").fork();
    rig.processOf("t").exit(1);
    await rig.clock.advance(500);
    expect(child.alive).toBe(false);
  });

  test("a task killed for memory is reported so, with its limit and peak", async () => {
    const rig = await createRig({ layout });
    await rig.apply(allocationOf(restart(0, "fail") + task("t", "hog", "resources { memory = 32 }")));
    rig.processOf("t").allocate(200 * MIB);
    await rig.clock.advance(1000);
    const [oom, terminated] = rig.eventsOf("t").slice(3);
    expect(oom.DisplayMessage).toMatch(/limit 32 MiB, peak 32 MiB/);
    expect(terminated.Details).toEqual({ exit_code: "137", signal: "9", oom_killed: "true" });
    expect(rig.state().ClientStatus).toBe("failed");
  });

  test("a child killed for memory gives an event, and SIGKILL alone is not put down to memory", async () => {
    const rig = await createRig({ layout });
    await rig.apply(allocationOf(task("t", "sleep", "resources { memory = 32 }")));
    rig
      .processOf("t")
      .fork()
      .allocate(200 * MIB);
    await rig.clock.advance(60_000);
    expect([rig.types("t").at(-1), rig.state().ClientStatus]).toEqual(["Out Of Memory", "running"]);
    rig.processOf("t").kill("SIGKILL");
    await rig.clock.advance(500);
    expect(rig.eventsOf("t").find(({ Type }) => Type === "Terminated").Details.oom_killed).toBe("false");
  });

  test("a limit that cannot be written fails the start and is named", async () => {
    const rig = await createRig({ layout });
    rig.kernel.inject({ code: "EINVAL", operation: "write", path: "pids.max" });
    await rig.apply(allocationOf(restart(0, "fail") + task("t", "sleep", "", "pids_limit = 5")));
    expect(rig.eventsOf("t")[2]).toMatchObject({
      Type: "Setup Failure",
      DisplayMessage: expect.stringMatching(/pids\.max.*EINVAL/),
    });
    expect([rig.host.runs, rig.state().ClientStatus, await rig.cgroups.list()]).toEqual([[], "failed", []]);
  });

  test("a pinned task owns its core, is told which, and the sharer has the others", async () => {
    const rig = await createRig({ layout });
    await rig.apply(allocationOf(task("sharer", "sleep") + task("owner", "sleep", "resources { cores = 1 }")));
    const [core, ...more] = rig.processOf("owner").cpus();
    expect([more, rig.runsOf("owner")[0].launch.env.NOMAD_CPU_CORES]).toEqual([[], `${core}`]);
    expect(rig.processOf("sharer").cpus()).toEqual([0, 1, 2, 3].filter((other) => other !== core));
  });

  test("changed and dropped limits reach the running task with no restart", async () => {
    const rig = await createRig({ layout });
    await rig.apply(allocationOf(task("t", "sleep", "", "pids_limit = 5\ncpu_hard_limit = true")));
    await rig.apply(allocationOf(task("t", "sleep", "resources { memory = 64 }")));
    expect(await rig.limitsOf("t")).toMatchObject({
      memory: { maxBytes: 64 * MIB },
      pids: { max: "max" },
      cpu: { quota: "max" },
    });
    expect([rig.host.runs.length, rig.types("t").at(-1)]).toEqual([1, "Limits Updated"]);
  });

  test("a limit that someone else changed is put back, with an event", async () => {
    const rig = await createRig({ layout });
    await rig.apply(allocationOf(task("t", "sleep", "", "pids_limit = 5")));
    await rig.clock.run(rig.runner.repairDrift());
    expect(rig.types("t").at(-1)).toBe("Started");
    rig.kernel.ports.files.write(`${rig.processOf("t").cgroup(layout === "v1" ? "pids" : undefined)}/pids.max`, "99");
    await rig.clock.run(rig.runner.repairDrift());
    expect([rig.types("t").at(-1), (await rig.limitsOf("t")).pids.max]).toEqual(["Drift Repaired", 5]);
  });

  test("the next agent reports an exit that happened while none ran, and keeps the other task", async () => {
    const rig = await createRig({ layout });
    const allocation = allocationOf(task("ends", "sleep") + task("stays", "sleep"));
    await rig.apply(allocation);
    rig.crash();
    rig.processOf("ends").exit(42);
    await rig.boot([allocation]);
    expect(rig.eventsOf("ends").find(({ Type }) => Type === "Terminated").Details.exit_code).toBe("42");
    expect([rig.runsOf("stays").length, rig.processOf("stays").alive]).toEqual([1, true]);
  });

  test("with agent and keeper both dead, a task is found by its cgroup and not started twice", async () => {
    const rig = await createRig({ layout });
    const allocation = allocationOf(task("t", "sleep"));
    await rig.apply(allocation, 0);
    rig.crash();
    rig.host.forgetAll();
    await rig.boot([allocation]);
    expect([rig.host.runs.length, rig.state().ClientStatus]).toEqual([1, "running"]);
    rig.processOf("t").exit(3);
    await rig.clock.advance(500);
    expect(rig.eventsOf("t").find(({ Type }) => Type === "Terminated").DisplayMessage).toMatch(/unknown/);
  });

  test("an update that a crash cut short is finished by the next agent", async () => {
    const rig = await createRig({ layout });
    await rig.apply(allocationOf(task("t", "sleep", "", "pids_limit = 5")));
    rig.crash();
    await rig.boot([allocationOf(task("t", "sleep"))]);
    expect([(await rig.limitsOf("t")).pids.max, rig.host.runs.length]).toEqual(["max", 1]);
  });
});

test("mode fail gives up after the allowed attempts", async () => {
  const rig = await createRig();
  await rig.apply(allocationOf(restart(2, "fail") + task("t", "exit 1")), 10_000);
  expect(rig.state().TaskStates.t).toMatchObject({ State: "dead", Failed: true, Restarts: 2 });
  expect(rig.eventsOf("t").at(-1).DisplayMessage).toBe(
    'Exceeded allowed attempts 2 in interval 30s and mode is "fail"',
  );
});

test("a missing command is a driver failure, and is not tried again", async () => {
  const rig = await createRig();
  await rig.apply(allocationOf(task("t", "missing")));
  expect(rig.types("t")).toEqual(["Received", "Task Setup", "Driver Failure", "Not Restarting"]);
  expect(await rig.cgroups.list()).toEqual([]);
});

test("a stop during the restart delay ends the task at once", async () => {
  const rig = await createRig();
  const allocation = allocationOf(task("t", "exit 1"));
  await rig.apply(allocation);
  await rig.apply(stopped(allocation));
  expect([rig.state().ClientStatus, rig.host.runs.length, rig.clock.pending]).toEqual(["complete", 1, 0]);
});

test("a restart that a user asks for uses up no attempt", async () => {
  const rig = await createRig();
  await rig.apply(allocationOf(restart(0, "fail") + task("t", "sleep")));
  await rig.runner.get("a1").restart({ task: "t" });
  await rig.clock.advance(100);
  expect([rig.host.runs.length, rig.state().ClientStatus]).toEqual([2, "running"]);
});

test("a full disk holds up no restart, and the state is reported once it can be stored", async () => {
  const rig = await createRig();
  const reported = [];
  rig.runner.onState((_id, state) => reported.push(state.ClientStatus));
  rig.diskFull = true;
  await rig.apply(allocationOf(restart(2, "fail") + task("t", "exit 1")), 5000);
  expect([rig.host.runs.length, reported]).toEqual([3, []]);
  rig.diskFull = false;
  await rig.clock.advance(5000);
  expect(reported).toEqual(["failed"]);
});

test("a limit that v1 lacks is refused by name, or skipped with an event in best-effort mode", async () => {
  const allocation = allocationOf(task("t", "sleep", "", "memory_high = 100"));
  const strict = await createRig({ layout: "v1" });
  expect(strict.runner.refusals(allocation.Job)).toEqual([expect.stringContaining("memory_high")]);
  await strict.apply(allocation);
  expect([strict.host.runs, strict.state().ClientStatus]).toEqual([[], "failed"]);
  const lenient = await createRig({ layout: "v1", bestEffort: true });
  await lenient.apply(allocation);
  expect(lenient.types("t")).toEqual(["Received", "Task Setup", "Limits Not Enforced", "Started"]);
  expect((await lenient.limitsOf("t")).memory.maxBytes).toBe(300 * MIB);
});

test("with the plugin's no_cgroups, a raw_exec task runs and stops with no cgroup", async () => {
  const rig = await createRig({ config: { rawExec: { enabled: true, noCgroups: true } } });
  const allocation = allocationOf(task("t", "stubborn"));
  await rig.apply(allocation);
  expect([rig.host.runs[0].launch.cgroup, await rig.cgroups.list()]).toEqual([undefined, []]);
  await rig.apply(stopped(allocation), 6000);
  expect(rig.kernel.processes()).toEqual([]);
});
