import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { loadAgentConfig } from "../../src/config/load.ts";
import { docker } from "../../src/drivers/docker/entries.ts";
import { eventually, shellJob, startTestAgent } from "./harness.ts";

const TABLE = ["GPU-a, 550.1, 15360, Tesla T4", "GPU-b, 550.1, [N/A], Orin", "GPU-c, 550.1, 15360, Tesla T4"];

function start(script = `printf '${TABLE.join("\\n")}\\nGPU-x, 550.1, 1, Tesla T4\\n'`) {
  const folder = mkdtempSync(join(tmpdir(), "gpus-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "nvidia-smi"), `#!/bin/sh\n${script}`, { mode: 0o755 });
  writeFileSync(join(folder, "a.hcl"), 'plugin "nomad-device-nvidia" { config { ignored_gpu_ids = ["GPU-x"] } }');
  return startTestAgent({ config: { gpus: { ...loadAgentConfig([folder]).config.gpus, searchPath: folder } } });
}

function jobWith(id, Devices, task = {}) {
  const Job = shellJob(id, "echo $NVIDIA_VISIBLE_DEVICES; exec sleep 60");
  const [first] = Job.TaskGroups[0].Tasks;
  Object.assign(first, { Resources: { ...first.Resources, Devices }, ...task });
  return { Job };
}

function seenBy({ json, call }, job) {
  return eventually(async () => {
    const { ID } = (await json(`GET job/${job}/allocations`)).find((it) => it.ClientStatus === "running");
    const seen = (await call(`GET client/fs/cat/${ID}?path=alloc/logs/main.stdout.0`)).text;
    expect(seen).toMatch(/GPU/);
    return seen.trim();
  });
}

const waitsFor = ({ json }, job, reason) =>
  eventually(async () => expect(JSON.stringify(await json(`GET job/${job}/evaluations`))).toMatch(reason));

test("the node lists its GPUs by model, but for those that are ignored", async () => {
  const { json, context } = await start();
  const { Devices } = (await json(`GET node/${context.node.ID}`)).NodeResources;
  expect(Devices).toMatchObject([
    { Name: "Tesla T4", Instances: [{ ID: "GPU-a" }, { ID: "GPU-c" }], Attributes: { memory: { Int: 15360 } } },
    { Vendor: "nvidia", Type: "gpu", Name: "Orin", Instances: [{ ID: "GPU-b", Healthy: true }] },
  ]);
});

test("a GPU has one task, keeps it through a change in place, and then passes to a job that waits", async () => {
  const agent = await start();
  const pair = jobWith("pair", [{ Name: "nvidia/gpu", Count: 2 }]);
  await agent.json("PUT jobs", pair);
  await agent.json("PUT jobs", jobWith("one", [{ Name: "gpu" }]));
  expect([await seenBy(agent, "pair"), await seenBy(agent, "one")]).toEqual(["GPU-a,GPU-c", "GPU-b"]);
  pair.Job.TaskGroups[0].Tasks[0].Resources.MemoryMB = 77;
  await agent.json("PUT jobs", pair);
  await agent.json("PUT jobs", jobWith("late", [{ Name: "nvidia/gpu/Tesla T4" }]));
  await waitsFor(agent, "late", /it needs 1 Tesla T4, and of the node's 3 GPUs none is free/);
  expect(await agent.json("GET job/pair/allocations")).toMatchObject([{ JobVersion: 1 }]);
  await agent.json("DELETE job/pair");
  expect(await seenBy(agent, "late")).toBe("GPU-a");
});

test.each([
  [() => start("echo no driver; exit 9"), /nvidia-smi failed when the agent started: no driver/],
  [() => startTestAgent(), /no plugin \\"nomad-device-nvidia\\" block/],
])("with no GPU to give, a job waits and says why", async (boot, reason) => {
  const agent = await boot();
  await agent.json("PUT jobs", jobWith("j", [{ Name: "gpu" }]));
  await waitsFor(agent, "j", reason);
});

test.each([
  [{ Name: "amd/gpu" }, {}, /the device "amd\/gpu" is not supported/],
  [{ Name: "gpu", Count: 0 }, {}, /count must be at least 1/],
  [{ Name: "gpu", Constraints: [{ LTarget: "a", RTarget: "b", Operand: "=" }] }, {}, /device's constraint/],
  [{ Name: "gpu" }, { Driver: "exec" }, /a GPU for the "exec" driver/],
])("%j for %j is refused", async (device, task, reason) => {
  const { json } = await start();
  await expect(json("PUT jobs", jobWith("j", [device], task))).rejects.toThrow(reason);
});

test("a container with a GPU gets NVIDIA's runtime, and no other", () => {
  const read = (runtime) =>
    docker.readConfig({ Name: "t", Config: { image: "a:1", runtime }, Resources: { Devices: [{ Name: "gpu" }] } });
  expect(read(undefined).host.Runtime).toBe("nvidia");
  expect(() => read("runc")).toThrow(/runtime must be "nvidia"/);
});
