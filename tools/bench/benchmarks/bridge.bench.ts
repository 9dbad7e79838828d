// guest: v2
// nomad: 1.11.3
// engines
// memory: 6144
// timeout: 3600
// An allocation in bridge mode with one mapped port, through the same CNI plugins: by us and by Nomad.
import { once } from "node:events";
import { chmodSync, readdirSync, watch } from "node:fs";
import { cli, nomadPath, startDocker, tempDir, useCniPlugins, waitFor } from "@cgwarden/vm/guest";
import { type Agent, startAgent } from "../src/agents/agent.ts";
import { jobOf, waitForSummary } from "../src/agents/workload.ts";
import { interleave, report, timeMs } from "../src/index.ts";

const IMAGE = "localhost/busybox:1";
const PAUSE = "localhost/pause:1";
const ROUNDS = 3;

const plugins = await useCniPlugins();
const engine = await startDocker();
await engine.makeImage(IMAGE);
// In place of the image that Nomad would pull.
const { Id } = await engine.call("POST", "/containers/create", { Image: IMAGE, Cmd: ["sleep", "100000"] });
await engine.call("POST", `/commit?repo=localhost/pause&tag=1&container=${Id}`, {});
await engine.call("DELETE", `/containers/${Id}`);
const folder = tempDir({
  "bridge.hcl": `client {
      cni_path = "${plugins}"
      options  = { "driver.allowlist" = "raw_exec,docker" }
    }
    plugin "docker" {
      config {
        endpoint    = "${engine.endpoint}"
        infra_image = "${PAUSE}"
        volumes { enabled = true }
        gc { image = false }
      }
    }`,
});

/** From the job's submission until the task's command has made its file. */
async function timeStart(agent: Agent, driver: string): Promise<number> {
  const markers = tempDir();
  chmodSync(markers, 0o777);
  const watcher = watch(markers, () => watcher.close());
  const script = `trap exit TERM INT; : >${markers}/$NOMAD_ALLOC_ID; sleep 100000 & wait`;
  const config = driver === "docker" ? { image: IMAGE, volumes: [`${markers}:${markers}`] } : {};
  const group = { Networks: [{ Mode: "bridge", DynamicPorts: [{ Label: "http", To: 80 }] }] };
  const Job = jobOf({ count: 1, script, driver, config, group });
  const elapsedMs = await timeMs(() => Promise.all([once(watcher, "close"), agent.call("jobs", "PUT", { Job })]));
  await waitForSummary(agent, Job.ID, ({ Running }) => Running === 1);
  await agent.call(`job/${Job.ID}`, "DELETE");
  const isClear = async (): Promise<boolean> =>
    readdirSync("/run/cni/nomad").every((name) => !name.startsWith("172.")) &&
    readdirSync("/run/netns").length === 0 &&
    (await engine.call("GET", "/containers/json?all=1")).length === 0;
  await waitFor(isClear, { timeoutMs: 600_000, intervalMs: 1000 });
  return elapsedMs;
}

// Both run throughout and take turns. They share the bridge and its leases, as they would on a host that changes over.
const flags = [`-config=${folder}/bridge.hcl`];
const ours = await startAgent([process.execPath, cli], [...flags, "--cgroup-parent=ours.slice"], true);
const nomad = await startAgent([nomadPath("1.11.3")], flags, true);
try {
  for (const driver of ["raw_exec", "docker"]) {
    const contenders = { ours: () => timeStart(ours, driver), peer: () => timeStart(nomad, driver) };
    const measure = `A ${driver} allocation on the bridge, submitted to running, median`;
    report("Nomad 1.11.3", [{ measure, unit: "ms", target: 1, ...(await interleave(contenders, { rounds: ROUNDS })) }]);
  }
} finally {
  await Promise.all([ours.stop(), nomad.stop()]);
}
