// nomad: 1.11.3
// Our agent and Nomad's client under one server, both unprivileged and without cgroups.
import { chownSync, copyFileSync } from "node:fs";
import { join } from "node:path";
import {
  cli,
  freePorts,
  nomadOfflineConfig,
  nomadPath,
  type Running,
  start,
  tempDir,
  waitFor,
} from "@cgwarden/vm/host";
import { interleave, report, timeMs } from "../src/index.ts";

const ALLOCATIONS = 100;
const NOBODY = 65534;
const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
const [http, rpc, serf, ourPort, theirPort] = await freePorts(5);

// The cache may be in a home folder that nobody cannot enter.
const nomad = join(tempDir(), "nomad");
copyFileSync(nomadPath("1.11.3"), nomad);

function agent(argv: readonly string[], config: string): Running {
  const folder = tempDir({ "agent.hcl": config });
  if (user.uid !== undefined) chownSync(folder, user.uid, user.gid);
  const flags = [`-config=${nomadOfflineConfig}`, `-config=${folder}/agent.hcl`, `-data-dir=${folder}/data`];
  return start([...argv, ...flags], { ...user, cwd: folder, env: { HOME: folder } });
}

async function api<Reply>(path: string, method = "GET", body?: object): Promise<Reply> {
  const response = await fetch(`http://127.0.0.1:${http}/v1/${path}`, { method, body: JSON.stringify(body) });
  if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
  return (await response.json()) as Reply;
}

const clientConfig = (datacenter: string, port: number | undefined): string => `
  datacenter = "${datacenter}"
  ports { http = ${port} }
  client {
    enabled       = true
    servers       = ["127.0.0.1:${rpc}"]
    gc_max_allocs = 10000
  }`;

let jobs = 0;

/** From submitting the job until the server counts every allocation as running. */
async function timeToRunning(datacenter: string): Promise<number> {
  const ID = `job-${++jobs}`;
  const task = {
    Name: "sleep",
    Driver: "raw_exec",
    Config: { command: "/bin/sleep", args: ["600"] },
    Resources: { CPU: 10, MemoryMB: 10 },
    LogConfig: { MaxFiles: 1, MaxFileSizeMB: 1 },
  };
  const group = {
    Name: "main",
    Count: ALLOCATIONS,
    EphemeralDisk: { SizeMB: 10 },
    Update: { MaxParallel: 0 },
    Tasks: [task],
  };
  const until = (holds: (counts: Record<string, number>) => boolean): Promise<boolean> =>
    waitFor(
      async () => holds((await api<{ Summary: { main: Record<string, number> } }>(`job/${ID}/summary`)).Summary.main),
      { what: `the allocations in ${datacenter}`, timeoutMs: 240_000, intervalMs: 25 },
    );
  try {
    return await timeMs(async () => {
      await api("jobs", "POST", { Job: { ID, Datacenters: [datacenter], TaskGroups: [group] } });
      await until(({ Running }) => Running === ALLOCATIONS);
    });
  } finally {
    await api(`job/${ID}`, "DELETE");
    await until(({ Running, Starting }) => Running === 0 && Starting === 0);
  }
}

const serverConfig = `ports { http = ${http}, rpc = ${rpc}, serf = ${serf} }\nserver { enabled = true, bootstrap_expect = 1 }`;
const agents = [agent([nomad, "agent"], serverConfig)];
try {
  await waitFor(() => api<string>("status/leader"));
  agents.push(
    agent([cli, "agent", "--no-cgroups"], clientConfig("ours", ourPort)),
    agent([nomad, "agent"], clientConfig("theirs", theirPort)),
  );
  const ready = async (): Promise<number> =>
    (await api<{ Status: string }[]>("nodes")).filter(({ Status }) => Status === "ready").length;
  await waitFor(async () => (await ready()) === 2, "both nodes").catch((error: unknown) => {
    throw new Error(`${error}\n${agents.map((each) => each.output()).join("\n")}`);
  });
  const medians = await interleave(
    { ours: () => timeToRunning("ours"), peer: () => timeToRunning("theirs") },
    { rounds: 3, warmUp: 1 },
  );
  report("Nomad 1.11.3", [{ measure: `${ALLOCATIONS} allocations reach running`, unit: "ms", ...medians, target: 5 }]);
} finally {
  for (const each of agents.toReversed()) await each.stop("SIGINT");
}
