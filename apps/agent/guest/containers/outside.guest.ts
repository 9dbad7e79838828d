// full: systemd systemd-v1
// engines
// kernel-args: apparmor=0
// timeout: 1500
// Docker before 23 lets systemd place every container.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { cgroupVersion, sh, startDocker, waitFor } from "@cgwarden/vm/guest";
import { runDoctor } from "../doctor-support.ts";
import { cgroupOf, memoryLimitFile } from "../service/agent-support.ts";
import { checkSideBySide } from "./side-by-side.ts";
import { ContainerAgent, containerJob, IDLE, IMAGE } from "./support.ts";

const engine = await startDocker({ release: 20 });
await engine.makeImage(IMAGE);
const agent = new ContainerAgent(engine);
await agent.start();
after(() => agent.kill("SIGTERM"));

test("containers that are outside our tree stay off reserved cores all the same", () => checkSideBySide(agent));

test("their limits are set and changed through the engine, and an event and doctor say so", async () => {
  const options = (MemoryMB) => ({ resources: { MemoryMB }, group: { Update: { MinHealthyTime: 1e6 } } });
  const pid = await agent.runContainer("web", IDLE, options(64));
  const megabytes = () => Number(readFileSync(memoryLimitFile(pid), "utf8")) / 2 ** 20;
  assert.match(cgroupOf(pid), /system.slice\/docker-/);
  assert.equal(megabytes(), 64);
  await agent.waitForEvent("web", /outside the task's cgroup, as Docker is older than 23/);
  await agent.submit(containerJob("web", IDLE, options(96)));
  await agent.waitForEvent("web", /Limits Updated/);
  await sh("systemctl daemon-reload");
  await waitFor(() => megabytes() === 96);

  const { ID } = await agent.allocation("web");
  assert.ok((await agent.call(`client/allocation/${ID}/stats`)).Tasks.t.ResourceUsage.MemoryStats.Usage > 0);
  const { code, findings } = await runDoctor();
  assert.equal(code, 0);
  assert.match(findings.find(({ id }) => id === "containers-outside").message, new RegExp(`${ID}.t are outside`));
  await agent.assertNothingLeft();
});

test("an OOM kill is reported, and a limit that no engine can set is refused by name", async () => {
  await agent.submit(containerJob("hog", "sleep 2; exec tail /dev/zero", { type: "batch" }));
  await agent.waitForEvent("hog", /Exit Code: 137, OOM Killed/);
  if (cgroupVersion === 2) {
    await agent.submit(containerJob("high", IDLE, { config: { memory_high: 16 } }));
    await agent.waitForEvent("high", /cannot enforce memory_high on a container, as Docker is older than 23/);
  }
  await agent.assertNothingLeft();
});
