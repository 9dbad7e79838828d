// full: v2
// timeout: 600
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { sh, tempDir, waitFor } from "@cgwarden/vm/guest";
import { Agent, memoryLimitFile, shellJob, taskCgroups } from "../service/agent-support.ts";

/** A boot sector that prints "~", waits for the power button, prints "!" and switches the machine off. */
const BOOT_CODE = [
  "ba0206 b80001 ef", // enable the button's event
  "baf803 b07e ee",
  "ba0006 ed f6c401 74fa", // poll for it
  "baf803 b021 ee",
  "ba0406 b80020 ef f4", // soft off
];

test("a machine boots in its cgroup, outlives the agent, and is shut down by its power button", async (t) => {
  const images = tempDir();
  const disk = Buffer.alloc(2 ** 20);
  disk.write(BOOT_CODE.join("").replaceAll(" ", ""), "hex");
  disk.write("55aa", 510, "hex");
  writeFileSync(join(images, "a,b"), disk);
  const agent = new Agent();
  const settings = {
    client: 'network_interface = "lo"',
    more: `plugin "qemu" { config { image_paths = ["${images}"] } }`,
  };
  await agent.start(settings);
  t.after(() => agent.kill("SIGTERM"));

  const job = shellJob("vm", "", { driver: "qemu", resources: { MemoryMB: 256 } });
  const [group] = job.TaskGroups;
  group.Networks = [{ ReservedPorts: [{ Label: "ssh", Value: 2222 }] }];
  const Config = { image_path: `${images}/a,b`, graceful_shutdown: true, guest_agent: true, port_map: [{ ssh: 22 }] };
  Object.assign(group.Tasks[0], { Config, KillSignal: "", KillTimeout: 30e9 });
  await agent.submit(job);
  const folder = join(agent.dataDir, "alloc", (await agent.waitForStatus("vm", "running")).ID);
  const logOf = (stream) => readFileSync(join(folder, `alloc/logs/t.${stream}.0`), "utf8");
  await waitFor(() => logOf("stdout").includes("~"), { timeoutMs: 180_000, intervalMs: 1000 }).catch(() =>
    assert.fail(logOf("stdout") + logOf("stderr")),
  );
  assert.equal(Number(readFileSync(memoryLimitFile(await sh("pgrep qemu-system")), "utf8")), 256 * 2 ** 20);
  assert.ok(statSync(join(folder, "t/qa.sock")).isSocket());
  const forwarded = connect(2222, "127.0.0.1");
  await once(forwarded, "connect");
  forwarded.destroy();

  await agent.kill();
  await agent.start(settings);
  await agent.stop("vm");
  await agent.waitForStatus("vm", "complete");
  assert.match(logOf("stdout"), /^[^~]*~[^~]*!/);
  assert.deepEqual(await taskCgroups(), []);
});
