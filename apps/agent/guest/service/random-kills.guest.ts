// full: v2 v1
// cpus: 2
// timeout: 3000
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { cgroupVersion, tempDir, waitFor } from "@cgwarden/vm/guest";
import {
  Agent,
  type Allocation,
  allTaskPids,
  COUNTER,
  idle,
  isUnbroken,
  killKeeper,
  logLines,
  pidsOf,
  shellJob,
  taskCgroups,
} from "./agent-support.ts";
import { killOne, seeded } from "./kills.ts";

const ROUNDS = 4;
const KILLS_PER_ROUND = 26;
const SETTINGS = { client: "gc_max_allocs = 10000" };

/** Submits short batch jobs, and starts and stops services, for as long as `active` holds. */
function startLoad(agent: Agent, ledger: string, random: () => number) {
  const load = {
    active: true,
    batches: [] as string[],
    stopped: [] as string[],
    services: [] as string[],
    tried: 0,
    stopping: undefined as string | undefined,
  };
  async function step(): Promise<void> {
    if (load.stopping) {
      // Repeated until it is acknowledged.
      await agent.stop(load.stopping);
      load.stopped.push(load.stopping);
      load.stopping = undefined;
    }
    const name = `job${load.tried++}`;
    const note = `echo $$ >>${ledger}/${name}`;
    if (random() < 0.6) {
      await agent.submit(shellJob(name, `${note}; sleep ${random().toFixed(1)}; exit 7`, { type: "batch" }));
      load.batches.push(name);
    } else if (load.services.length < 3) {
      await agent.submit(shellJob(name, `${note}; ${idle(name)}`, { resources: load.tried % 3 ? {} : { Cores: 1 } }));
      load.services.push(name);
    } else {
      load.stopping = load.services.shift();
    }
  }
  const done = (async () => {
    while (load.active)
      await step().then(
        () => sleep(random() * 300),
        () => sleep(200),
      );
  })();
  return { load, done };
}

async function killAtRandom(agent: Agent, random: () => number): Promise<Record<string, number>> {
  const kills = { agent: 0, keeper: 0, both: 0 };
  while (kills.agent + kills.keeper + kills.both < KILLS_PER_ROUND) {
    // One kill in four comes without waiting for the agent to be ready, so it may hit the recovery itself.
    if (random() < 0.75) await agent.process?.waitForOutput(/agent ready/, 120_000);
    await sleep(random() * 2000);
    assert.equal(agent.process?.child.exitCode, null, agent.process?.output());
    const hit = await killOne(agent, random, SETTINGS);
    if (hit) kills[hit]++;
  }
  await agent.process?.waitForOutput(/agent ready/, 120_000);
  return kills;
}

for (let round = 1; round <= ROUNDS; round++) {
  test(`round ${round}: ${KILLS_PER_ROUND} random kills lose no task, double none and leak no cgroup`, async (t) => {
    const seed = 10 * round + (cgroupVersion ?? 0);
    const agent = new Agent();
    t.after(async () => {
      await agent.kill().then(killKeeper);
      // What a failed round leaves would fail the next ones too.
      for (const pid of allTaskPids()) process.kill(pid, "SIGKILL");
    });
    const ledger = tempDir();
    const starts = (name: string): number =>
      existsSync(`${ledger}/${name}`) ? readFileSync(`${ledger}/${name}`, "utf8").split("\n").length - 1 : 0;
    await agent.start(SETTINGS);
    const steady = [await agent.runIdle("plain"), await agent.runIdle("isolated", { driver: "exec" })];
    await agent.submit(shellJob("counter", COUNTER));
    const counter = await agent.waitForStatus("counter", "running");

    const { load, done } = startLoad(agent, ledger, seeded(seed + 5));
    const kills = await killAtRandom(agent, seeded(seed)).finally(() => {
      load.active = false;
      return done;
    });

    let unknown = 0;
    for (const name of load.batches) {
      await agent.waitForStatus(name, "failed");
      const events = await agent.events(name);
      const story = `${name}: ${events.map(({ DisplayMessage }) => DisplayMessage).join("\n")}`;
      assert.equal(starts(name), 1, story);
      assert.match(story, /Exit Code: (7|unknown)/);
      if (/unknown/.test(story)) unknown++;
    }
    for (const name of load.stopped) {
      assert.ok((await agent.call<{ Stop: boolean }>(`job/${name}`)).Stop);
      if (await agent.allocation(name)) await agent.waitForStatus(name, "complete");
      assert.deepEqual(pidsOf(name), []);
    }
    for (const name of load.services) {
      // One that asks for a core may be waiting for it, and then has no allocation.
      await agent.call(`job/${name}`);
      if (!(await agent.allocation(name))) continue;
      await agent.waitForStatus(name, "running");
      await waitFor(() => pidsOf(name).length === 1, `one copy of ${name}`);
    }
    for (let n = 0; n < load.tried; n++) assert.ok(starts(`job${n}`) <= 1, `job${n} ran twice`);
    assert.deepEqual([...pidsOf("plain"), ...pidsOf("isolated")], steady);
    const { length } = logLines(agent.dataDir, counter);
    await waitFor(() => logLines(agent.dataDir, counter).length > length);
    assert.ok(isUnbroken(logLines(agent.dataDir, counter)));

    const allocations = (await agent.call<Allocation[]>("allocations")).length;
    await agent.finish();
    assert.deepEqual(await taskCgroups(), []);
    t.diagnostic(`kills ${JSON.stringify(kills)}; ${allocations} allocations; ${unknown} exit codes unknown`);
  });
}
