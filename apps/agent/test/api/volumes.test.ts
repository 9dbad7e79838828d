import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { defaultAgentConfig } from "../../src/config/agent-config.ts";
import { loadAgentConfig } from "../../src/config/load.ts";
import { eventually, shellJob, startTestAgent } from "./harness.ts";

const [OPEN, FIXED] = [false, true].map((readOnly) => ({ path: tmpdir(), readOnly }));

function start(volumes = { fixed: FIXED, "db[1]": OPEN }) {
  return startTestAgent({ config: { client: { ...defaultAgentConfig.client, cpuTotalComputeMHz: 4000, volumes } } });
}

function jobWith(volume, { VolumeMounts, Count } = {}) {
  const Job = shellJob("j", "exec sleep 60");
  Object.assign(Job.TaskGroups[0], { Count, Volumes: { v: { Name: "v", Type: "host", Source: "fixed", ...volume } } });
  Object.assign(Job.TaskGroups[0].Tasks[0], { VolumeMounts });
  return { Job };
}

function load(...texts) {
  const folder = mkdtempSync(join(tmpdir(), "volumes-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [index, text] of texts.entries()) writeFileSync(join(folder, `${index}.hcl`), `client {\n${text}\n}`);
  return loadAgentConfig([folder]).config.client;
}

test("the volumes and limits of several files add up", () => {
  const { volumes, artifact } = load(
    'host_volume "a" { path = "/a" }\nartifact { http_max_size = "1.5 KiB" }',
    'host_volume "b" { path = "/b", read_only = "true" }\nartifact { decompression_file_count_limit = 0 }',
  );
  expect(volumes).toEqual({ a: { path: "/a", readOnly: false }, b: { path: "/b", readOnly: true } });
  expect(artifact).toMatchObject({ httpMaxBytes: 1536, unpackedMaxFiles: 0 });
  expect(() => load('host_volume "a" {}')).toThrow(/"a" needs a path/);
  expect(() => load('host_volume "a" { path = "/a", readonly = true }')).toThrow(/Did you mean "read_only"/);
});

test("the node lists its volumes, and does not start without one's folder", async () => {
  const { json, context } = await start();
  const { HostVolumes } = await json(`GET node/${context.node.ID}`);
  expect(HostVolumes.fixed).toEqual({ Name: "fixed", Path: tmpdir(), ReadOnly: true });
  await expect(start({ lost: { path: "/nonexistent" } })).rejects.toThrow(/\/nonexistent for host_volume "lost"/);
});

test.each([
  [{ Source: "constructor" }, 0, /no host volume \\"constructor\\"/],
  [{}, 0, /\\"fixed\\" is read-only/],
  [{ Source: "db", PerAlloc: true }, 1, /no host volume \\"db\[0\]\\"/],
])("a job with the volume %j places %d of two, and says why", async (volume, placed, reason) => {
  const { json } = await start();
  await json("PUT jobs", jobWith(volume, { Count: 2 }));
  await eventually(async () => expect(JSON.stringify(await json("GET job/j/evaluations"))).toMatch(reason));
  expect(await json("GET job/j/allocations")).toHaveLength(placed);
});

test.each([
  [{ Type: "csi" }, undefined, /a CSI volume is not supported/],
  [{ Sticky: true }, undefined, /dynamic host volumes/],
  [{}, [{ Volume: "w", Destination: "/v" }], /the group has no volume "w"/],
  [{}, [{ Volume: "v", Destination: "/" }], /needs a destination/],
  [{}, [{ Volume: "v", Destination: "/v" }], /raw_exec driver does not support host volumes/],
])("%j with the mounts %j is refused", async (volume, VolumeMounts, reason) => {
  const { json } = await start();
  await expect(json("PUT jobs", jobWith(volume, { VolumeMounts }))).rejects.toThrow(reason);
});
