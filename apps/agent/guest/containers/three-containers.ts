import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { cgroupVersion, startDocker, startRegistry, tempDir, waitFor } from "@cgwarden/vm/guest";
import { cgroupOf, coresOf, memoryLimitFile } from "../service/agent-support.ts";
import { taskGroupOf } from "./support.ts";

/** The shape of a job that a Nomad client could not start after its upgrade. */
export const JOB_FILE = `${tempDir({
  "shop.nomad.hcl": `job "shop" {
  namespace = "platforms"
  node_pool = "platforms"

  group "front" {
    count = 3

    spread {
      attribute = "\${node.unique.name}"
    }

    task "web" {
      driver = "docker"

      config {
        image = "nginx:latest"
      }

      resources {
        cpu    = 1000
        memory = 1000
      }
    }
  }
}`,
})}/shop.nomad.hcl`;

/** An engine that finds `nginx:latest` in a registry on loopback, in place of Docker Hub. */
export async function startEngineWithMirror() {
  const registry = await startRegistry(5000);
  const engine = await startDocker({ flags: ["--registry-mirror", `http://${registry}`] });
  await engine.publish(`${registry}/library/nginx:latest`, {
    Cmd: ["sh", "-c", "trap exit TERM; echo up; sleep 9999 & wait"],
  });
  return engine;
}

/** Each runs in a cgroup of its own, on the shared cores, with a limit of 1000 MiB. */
export async function assertThreeRun(engine) {
  const running = await waitFor(
    async () => {
      const found = await engine.call("GET", "/containers/json");
      return found.length === 3 && found;
    },
    { timeoutMs: 200_000, intervalMs: 1000 },
  );
  for (const { Id, Names } of running) {
    const { Pid } = (await engine.call("GET", `/containers/${Id}/json`)).State;
    const group = `${Names[0].replace("/web-", "")}.web`;
    const [parent, shared] =
      cgroupVersion === 2
        ? [`/nomad.slice/share.slice/${group}.scope`, "nomad.slice/share.slice"]
        : [`/nomad/${group}`, "cpuset/nomad/share"];
    assert.ok(taskGroupOf(Pid).endsWith(parent), cgroupOf(Pid));
    assert.equal(coresOf(Pid), readFileSync(`/sys/fs/cgroup/${shared}/cpuset.cpus`, "utf8").trim());
    const limitFile = memoryLimitFile(Pid);
    for (const file of [limitFile, join(taskGroupOf(Pid), basename(limitFile))])
      assert.equal(Number(readFileSync(file, "utf8")), 1000 * 2 ** 20);
  }
}
