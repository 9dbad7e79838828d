// guest: v2
// nomad: 1.11.3
// engines
// memory: 6144
// timeout: 3600
// Allocations in bridge mode with one mapped port, through the same CNI plugins: by us and by Nomad.
import { once } from "node:events";
import { chmodSync, readdirSync, watch } from "node:fs";
import { cli, nomadPath, startDocker, tempDir, useCniPlugins, waitFor } from "@cgwarden/vm/guest";
import { type Agent, privateCopy, startAgent } from "../src/agents/agent.ts";
import { jobOf, waitForSummary } from "../src/agents/workload.ts";
import { interleave, report, timeMs } from "../src/index.ts";

const IMAGE = "localhost/busybox:1";
const PAUSE = "localhost/pause:1";
const BURST = 5;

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

/** From the job's submission until each task's command has made its file. */
async function timeStart(agent: Agent, driver: string, count: number): Promise<number> {
  const markers = tempDir();
  chmodSync(markers, 0o777);
  const seen = new Set<string | null>();
  const watcher = watch(markers, (_event, name) => seen.add(name).size === count && watcher.close());
  const script = `trap exit TERM INT; : >${markers}/$NOMAD_ALLOC_ID; sleep 100000 & wait`;
  const config = driver === "docker" ? { image: IMAGE, volumes: [`${markers}:${markers}`] } : {};
  const group = { Networks: [{ Mode: "bridge", DynamicPorts: [{ Label: "http", To: 80 }] }] };
  const Job = jobOf({ count, script, driver, config, group });
  const elapsedMs = await timeMs(() => Promise.all([once(watcher, "close"), agent.call("jobs", "PUT", { Job })]));
  await waitForSummary(agent, Job.ID, ({ Running }) => Running === count);
  await agent.call(`job/${Job.ID}`, "DELETE");
  const isClear = async (): Promise<boolean> =>
    readdirSync("/run/cni/nomad").every((name) => !name.startsWith("172.")) &&
    readdirSync("/run/netns").length === 0 &&
    (await engine.call("GET", "/containers/json?all=1")).length === 0;
  await waitFor(isClear, { timeoutMs: 600_000, intervalMs: 1000 });
  return elapsedMs;
}

async function measure(command: readonly string[]): Promise<Record<"one" | "burst" | "container", number>> {
  const agent = await startAgent(command, [`-config=${folder}/bridge.hcl`], true);
  try {
    const contenders = {
      one: () => timeStart(agent, "raw_exec", 1),
      burst: () => timeStart(agent, "raw_exec", BURST),
      container: () => timeStart(agent, "docker", 1),
    };
    return await interleave(contenders, { rounds: 5 });
  } finally {
    await agent.stop();
  }
}

// One agent at a time, as an idle Nomad would slow ours.
const ours = await measure([privateCopy(process.execPath), cli]);
const nomad = await measure([privateCopy(nomadPath("1.11.3"))]);
const row = (measure: string, name: keyof typeof ours) => ({
  measure,
  unit: "ms",
  ours: ours[name],
  peer: nomad[name],
  target: 1,
});
report("Nomad 1.11.3", [
  row("One raw_exec allocation on the bridge, submitted to running, median", "one"),
  row(`${BURST} at once`, "burst"),
  row("One docker allocation", "container"),
]);
