// ci: v2
// full: v1 systemd
// engines
// kernel-args: apparmor=0 norandmaps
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
  const Checks = [{ Type: "http", Path: "/", AddressMode: "alloc", Interval: 2e9, Timeout: 30e9 }];
  const Services = [{ Name: "box", Provider: "nomad", PortLabel: "box", AddressMode: "alloc", Checks }];
  await agent.submit(pairJob("docker", { Services }));
  const allocation = await assertPairWorks(agent);
  const [{ Address, Port }] = await agent.call("service/box");
  assert.deepEqual([Address, Port], [allocation.NetworkStatus.Address, 80]);
  await waitFor(
    async () => Object.values(await agent.call(`client/allocation/${allocation.ID}/checks`))[0].Status === "success",
  );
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
