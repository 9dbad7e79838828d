// full: v2 systemd
// engines
// kernel-args: apparmor=0 norandmaps
// timeout: 2400
import assert from "node:assert/strict";
import { test } from "node:test";
import { startDocker, startPodman, useCniPlugins, waitFor } from "@cgwarden/vm/guest";
import { ContainerAgent, IDLE, IMAGE } from "../containers/support.ts";
import { assertPairWorks, assertReachable, pairJob } from "./shared.ts";
import { assertNoNetworkLeft, networkJob, outputOf, PATIENT, reach, stopAll, storyOf, taskOf } from "./support.ts";

const client = 'network_interface = "lo"';
await useCniPlugins();

async function agentOn(t, engine, driver, more) {
  await engine.makeImage(IMAGE);
  const agent = new ContainerAgent(engine, driver);
  t.after(() => agent.kill("SIGTERM").then(() => engine.stop("SIGTERM")));
  await agent.start({ client, more });
  return agent;
}

async function finish(agent) {
  await stopAll(agent);
  await agent.assertNothingLeft();
  await assertNoNetworkLeft(agent.dataDir);
}

test("a Docker container comes back into the same network after its engine's restart", async (t) => {
  const engine = await startDocker();
  const agent = await agentOn(t, engine, "docker");
  await agent.submit(pairJob("docker", { RestartPolicy: { Attempts: 20, Delay: 3e9, Mode: "fail" } }));
  const allocation = await assertPairWorks(agent);
  await engine.stop("SIGTERM");
  await engine.start();
  await assertReachable(allocation);
  const { TaskStates, NetworkStatus } = await reach(agent, "pair", "running");
  assert.deepEqual([TaskStates.box.Restarts > 0, TaskStates.jail.Restarts], [true, 0]);
  assert.deepEqual(NetworkStatus, allocation.NetworkStatus);

  const show = `echo $(ls /sys/class/net) $(grep -e nameserver -e search /etc/resolv.conf); ${IDLE}`;
  const tasks = [
    taskOf("in", "docker", show, { config: { dns_search_domains: ["in.example"] } }),
    taskOf("out", "docker", show, {
      config: { network_mode: "bridge" },
      Services: [{ Name: "out", Provider: "nomad", PortLabel: "80", AddressMode: "driver" }],
    }),
  ];
  await agent.submit(networkJob("alone", { Mode: "none", DNS: { Servers: ["127.0.0.9"] } }, tasks));
  const alone = await reach(agent, "alone", "running");
  const said = (task) => waitFor(() => outputOf(agent, alone, task), PATIENT);
  assert.equal(await said("in"), "lo nameserver 127.0.0.9 search in.example\n");
  assert.equal(await said("out"), "eth0 lo nameserver 127.0.0.9\n");
  const { NetworkSettings } = await engine.call("GET", `/containers/out-${alone.ID}/json`);
  assert.equal((await waitFor(async () => (await agent.call("service/out"))[0])).Address, NetworkSettings.IPAddress);

  await agent.submit(networkJob("named", {}, [taskOf("t", "docker", IDLE, { config: { hostname: "mine" } })]));
  assert.match(storyOf(await reach(agent, "named", "failed")), /in its group's network cannot set hostname/);
  await finish(agent);
});

test("a Podman container joins the namespace itself", async (t) => {
  const engine = await startPodman();
  const agent = await agentOn(t, engine, "podman", 'plugin "podman" {}');
  await agent.submit(pairJob("podman"));
  await assertPairWorks(agent);
  assert.equal((await engine.call("GET", "/containers/json?all=1")).length, 1);
  await finish(agent);
});
