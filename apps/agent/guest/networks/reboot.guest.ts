// full: v2
// engines
// boots: 2
// timeout: 900
import assert from "node:assert/strict";
import { test } from "node:test";
import { boot, keptDir, sh, tempDir, useCniPlugins } from "@cgwarden/vm/guest";
import { Agent } from "../service/agent-support.ts";
import { answerOf, assertNoNetworkLeft, networkJob, portOf, reach, serve, stopAll, taskOf } from "./support.ts";

await useCniPlugins();
const kept = await keptDir();
const agent = new Agent(`${kept}/data`);
// It has room for one, so a lease that outlived the reboot would keep the job from starting again.
const ipam = { type: "host-local", subnet: "10.77.0.0/30", dataDir: `${kept}/leases` };
const configDir = tempDir({ "tiny.conf": JSON.stringify({ cniVersion: "1.0.0", name: "tiny", type: "ptp", ipam }) });
const settings = { client: `network_interface = "lo"\ncni_config_dir = "${configDir}"` };

async function assertBothAnswer() {
  assert.equal(await answerOf(`127.0.0.1:${portOf(await reach(agent, "bridged", "running"), "http")}`), "bridged");
  assert.equal(await answerOf("10.77.0.2"), "tiny");
}

async function beforeReboot() {
  await agent.start(settings);
  const ports = { DynamicPorts: [{ Label: "http", To: 80 }] };
  await agent.submit(networkJob("bridged", ports, [taskOf("t", "exec", serve(80, "bridged"))]));
  await agent.submit(networkJob("tiny", { Mode: "cni/tiny" }, [taskOf("t", "exec", serve(80, "tiny"))]));
  await assertBothAnswer();
  await agent.kill();
  await sh("sync");
}

async function afterReboot() {
  await agent.start(settings);
  await assertBothAnswer();
  await stopAll(agent);
  await agent.kill("SIGTERM");
  await assertNoNetworkLeft(agent.dataDir);
  assert.equal(await sh(`find ${kept}/leases -name '10.*'`), "");
}

test(
  "after a reboot each network is made again, and the old one's lease is given back",
  boot === 1 ? beforeReboot : afterReboot,
);
