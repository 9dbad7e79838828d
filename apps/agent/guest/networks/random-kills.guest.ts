// full: v2 v1
// engines
// cpus: 2
// kernel-args: apparmor=0 norandmaps
// timeout: 5400
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { startDocker, useCniPlugins, waitFor } from "@cgwarden/vm/guest";
import { ContainerAgent, IMAGE } from "../containers/support.ts";
import { seeded } from "../service/kills.ts";
import { assertNoNetworkLeft, networkJob, PATIENT, storyOf, taskOf } from "./support.ts";

const STARTS = 100;
const AT_ONCE = 2;
const SETTINGS = { client: 'network_interface = "lo"\ngc_max_allocs = 10000\ncni_timeout = "5m"' };

/** Containers and mapped ports are dear under emulation, so only some have them. */
function jobOf(name, number) {
  const driver = number % 10 === 0 ? "docker" : number % 2 ? "exec" : "raw_exec";
  const network = number % 3 === 0 ? { DynamicPorts: [{ Label: "http", To: 80 }] } : {};
  const Services = [{ Name: "web", Provider: "nomad", PortLabel: "80", AddressMode: "alloc" }];
  return networkJob(name, network, [taskOf("t", driver, "exec sleep 100000")], { Services });
}

test(`${STARTS} starts and stops, with the agent killed at random, leave no namespace, address, rule or registration`, async (t) => {
  await useCniPlugins();
  const engine = await startDocker();
  await engine.makeImage(IMAGE);
  const agent = new ContainerAgent(engine);
  t.after(() => agent.kill("SIGTERM"));
  await agent.start(SETTINGS);
  const [jobDice, killDice] = [seeded(1), seeded(2)];
  const until = (condition) => waitFor(condition, { ...PATIENT, timeoutMs: 900_000 });
  const has = (job, ...statuses) => until(async () => statuses.includes((await agent.allocation(job))?.ClientStatus));
  let [started, kills, isOver] = [0, 0, false];
  let registrations = 0;

  async function startAndStop() {
    while (started < STARTS) {
      const job = `job${started++}`;
      const Job = jobOf(job, started);
      await until(() => agent.submit(Job));
      // One in four is stopped while its network is being made.
      if (jobDice() < 0.25) await has(job, "pending", "running", "failed").then(() => sleep(jobDice() * 5000));
      else {
        await has(job, "running", "failed");
        registrations += (await until(() => agent.call("service/web"))).filter(({ JobID }) => JobID === job).length;
      }
      await until(() => agent.stop(job));
      await has(job, "complete", "failed");
    }
  }

  const killing = (async () => {
    while (!isOver) {
      await sleep(killDice() * 40_000);
      await agent.kill();
      kills++;
      await agent.start(SETTINGS);
    }
  })();
  await Promise.all(Array.from({ length: AT_ONCE }, startAndStop)).finally(() => {
    isOver = true;
  });
  await killing;

  const allocations = await agent.call("allocations");
  t.diagnostic(`${kills} kills, ${registrations} registrations seen`);
  assert.ok(kills >= 10 && registrations > 0);
  assert.deepEqual(allocations.filter(({ ClientStatus }) => ClientStatus !== "complete").map(storyOf), []);
  assert.equal(allocations.length, STARTS);
  await assertNoNetworkLeft(agent.dataDir);
  assert.deepEqual(await agent.call("services"), []);
  await agent.assertNothingLeft();
});
