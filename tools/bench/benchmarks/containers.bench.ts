// guest: v2
// nomad: 1.11.3
// engines
// memory: 6144
// timeout: 3000
// Twenty containers at once, from an image that is there: by us, by Nomad, and by `docker run -d`.
import { once } from "node:events";
import { chmodSync, watch } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { cli, nomadPath, sh, startDocker, tempDir, waitFor } from "@cgwarden/vm/guest";
import { type Agent, privateCopy, startAgent } from "../src/agents/agent.ts";
import { pssMegabytes } from "../src/agents/overhead.ts";
import { jobOf, waitForSummary } from "../src/agents/workload.ts";
import { interleave, report, timeMs } from "../src/index.ts";

const COUNT = 20;
const ROUNDS = 3;
const SETTLE_MS = 20_000;
const IMAGE = "localhost/busybox:1";
const SCRIPT = 'trap exit TERM; touch "/markers/$HOSTNAME"; sleep 100000 & wait';

const engine = await startDocker();
await engine.makeImage(IMAGE);
const folder = tempDir({
  "docker.hcl": `client { options = { "driver.allowlist" = "docker" } }
    plugin "docker" {
      config {
        endpoint = "${engine.endpoint}"
        volumes { enabled = true }
        gc { image = false }
      }
    }`,
});

/** Until each container's command has made its file, in the folder that `start` mounts. */
async function timeStart(start: (volume: string) => Promise<unknown>): Promise<number> {
  const markers = tempDir();
  chmodSync(markers, 0o777);
  const seen = new Set<string | null>();
  const watcher = watch(markers, (_event, name) => seen.add(name).size === COUNT && watcher.close());
  const appeared = once(watcher, "close");
  let starting: Promise<unknown> | undefined;
  const elapsedMs = await timeMs(() => {
    starting = start(`${markers}:/markers`);
    return Promise.race([appeared, starting.then(() => appeared)]);
  });
  await starting;
  return elapsedMs;
}

const containers = (): Promise<{ Id: string }[]> => engine.call("GET", "/containers/json?all=1");

async function byCommand(): Promise<number> {
  const runOne = (volume: string) => sh(`docker run -d -m128m -v ${volume} ${IMAGE} sh -c '${SCRIPT}'`);
  const elapsedMs = await timeStart((volume) => Promise.all(Array.from({ length: COUNT }, () => runOne(volume))));
  for (const { Id } of await containers()) await engine.call("DELETE", `/containers/${Id}?force=1`);
  return elapsedMs;
}

async function byAgent(agent: Agent, whileRunning?: () => Promise<void>): Promise<number> {
  let id = "";
  const elapsedMs = await timeStart((volume) => {
    const config = { image: IMAGE, command: "sh", args: ["-c", SCRIPT], volumes: [volume] };
    const Job = jobOf({ count: COUNT, script: SCRIPT, driver: "docker", config });
    id = Job.ID;
    return agent.call("jobs", "PUT", { Job });
  });
  await waitForSummary(agent, id, ({ Running }) => Running === COUNT);
  await whileRunning?.();
  await agent.call(`job/${id}`, "DELETE");
  await waitFor(async () => (await containers()).length === 0, { timeoutMs: 600_000, intervalMs: 2000 });
  return elapsedMs;
}

/** Its first job, so the driver's own code counts too. */
async function megabytesForEach(agent: Agent): Promise<number> {
  await sleep(SETTLE_MS);
  let megabytes = -pssMegabytes(agent.pid);
  await byAgent(agent, async () => {
    await sleep(SETTLE_MS);
    megabytes += pssMegabytes(agent.pid);
  });
  return megabytes / COUNT;
}

async function withAgent<T>(command: readonly string[], measure: (agent: Agent) => Promise<T>): Promise<[number, T]> {
  const agent = await startAgent(command, [`-config=${folder}/docker.hcl`], true);
  try {
    return [await megabytesForEach(agent), await measure(agent)];
  } finally {
    await agent.stop();
  }
}

// One agent at a time, as an idle Nomad would slow the others.
const rounds = { rounds: ROUNDS, warmUp: 0 };
const [ourMegabytes, { ours, bare }] = await withAgent([privateCopy(process.execPath), cli], (agent) =>
  interleave({ ours: () => byAgent(agent), bare: byCommand }, rounds),
);
const [nomadMegabytes, { nomad }] = await withAgent([privateCopy(nomadPath("1.11.3"))], (agent) =>
  interleave({ nomad: () => byAgent(agent) }, rounds),
);

const start = { measure: `${COUNT} containers asked for to all running, median`, unit: "ms", ours };
const memory = { measure: "Memory added for each container (PSS)", unit: "MB", ours: ourMegabytes };
report("Nomad 1.11.3", [
  { ...start, peer: nomad, target: 1 },
  { ...memory, peer: nomadMegabytes },
]);
report("docker run -d", [{ ...start, peer: bare, target: 1 / 1.2 }]);
report("The budget", [{ ...memory, peer: 1, target: 1 }]);
