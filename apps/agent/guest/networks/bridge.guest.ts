// ci: v2
// full: v1 systemd
// engines
// kernel-args: apparmor=0
// timeout: 1200
import assert from "node:assert/strict";
import { test } from "node:test";
import { startDocker, useCniPlugins, waitFor } from "@cgwarden/vm/guest";
import { ContainerAgent, IMAGE } from "../containers/support.ts";
import { assertPairWorks, assertReachable, pairJob } from "./shared.ts";
import { assertNoNetworkLeft, networkRemains, PATIENT, stopAll } from "./support.ts";

test("a container and an exec task share a bridge network, which outlasts the agent and ends with them", async (t) => {
  await useCniPlugins();
  const engine = await startDocker();
  await engine.makeImage(IMAGE);
  const agent = new ContainerAgent(engine);
  t.after(() => agent.kill("SIGTERM"));
  await agent.start({ client: 'network_interface = "lo"' });
  await agent.submit(pairJob("docker"));
  const allocation = await assertPairWorks(agent);
  const [made, containers] = [await networkRemains(agent.dataDir), await engine.call("GET", "/containers/json")];
  assert.deepEqual(containers.map(({ Names }) => Names[0]).sort(), [
    `/box-${allocation.ID}`,
    `/nomad_init_${allocation.ID}`,
  ]);

  await agent.kill();
  await assertReachable(allocation);
  await agent.start(agent.settings);
  await agent.call(`client/allocation/${allocation.ID}/restart`, "PUT", { TaskName: "jail" });
  await waitFor(async () => {
    const { State, Restarts } = (await agent.allocation("pair")).TaskStates.jail;
    return State === "running" && Restarts === 1;
  }, PATIENT);
  await assertReachable(allocation);
  assert.deepEqual((await networkRemains(agent.dataDir)).map(uncounted), made.map(uncounted));

  await stopAll(agent);
  await agent.assertNothingLeft();
  await assertNoNetworkLeft(agent.dataDir);
});

const uncounted = (line) => line.replace(/\[\d+:\d+]/, "");
