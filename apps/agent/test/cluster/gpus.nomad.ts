// nomad: 1.11.3
import assert from "node:assert/strict";
import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { tempDir, waitFor } from "@cgwarden/vm/host";
import { ClientNode } from "./client-node.ts";
import { Servers } from "./servers.ts";

const NVIDIA_SMI = "#!/bin/sh\nprintf 'GPU-a, 550.1, 2048, Small\\nGPU-b, 550.1, 16384, Large\\n'";

test("servers choose a GPU by its attributes, and the task hears which", async (t) => {
  const folder = tempDir({ "nvidia-smi": NVIDIA_SMI });
  chmodSync(join(folder, "nvidia-smi"), 0o755);
  const servers = new Servers("1.11.3");
  const env = { PATH: `${folder}:${process.env.PATH}` };
  const node = new ClientNode(servers, "one", { env, config: 'plugin "nomad-device-nvidia" {}' });
  t.after(() => Promise.all([node.destroy(), servers.stop()]));
  await servers.start();
  await node.join();

  const Constraints = [{ LTarget: "${device.attr.memory}", Operand: ">=", RTarget: "4 GiB" }];
  const Config = { command: "/bin/sh", args: ["-c", "echo $NVIDIA_VISIBLE_DEVICES; exec sleep 600"] };
  const Tasks = [
    { Name: "t", Driver: "raw_exec", Config, Resources: { Devices: [{ Name: "nvidia/gpu", Constraints }] } },
  ];
  await servers.api("jobs", { Job: { ID: "j", TaskGroups: [{ Name: "g", Tasks }] } });
  const { ID } = await waitFor(async () => (await servers.api("job/j/allocations"))[0]);
  const seen = await waitFor(() => readFileSync(`${node.folder}/data/alloc/${ID}/alloc/logs/t.stdout.0`, "utf8"));
  assert.equal(seen, "GPU-b\n");
});
