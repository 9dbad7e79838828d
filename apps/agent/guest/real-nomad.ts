import assert from "node:assert/strict";
import { afterEach } from "node:test";
import { cgroupRoot, nomadOfflineConfig, nomadPath, sh, start, tempDir, waitFor } from "@cgwarden/vm/guest";

const API = "http://127.0.0.1:4646/v1";
const busybox = await sh("command -v busybox");

const agents = [];

/** Ends Nomad, its tasks and its tree, so that the next test finds a clean host. */
afterEach(async () => {
  for (const agent of agents.splice(0)) await agent.stop("SIGKILL");
  const trees = `find ${cgroupRoot} -depth -path '*/nomad*'`;
  const killAll = `for pid in $(${trees} -name cgroup.procs -exec cat {} +); do kill -9 $pid || true; done`;
  await waitFor(() => sh(`${killAll}; ${trees} -type d -exec rmdir {} +; echo gone`));
  await sh("awk '$2 ~ /alloc/ { print $2 }' /proc/mounts | xargs -r umount -l");
});

const getFromNomad = async (path) => (await fetch(`${API}/${path}`)).json();

/** Starts a real Nomad as server and client. A later one on the same `dataDir` takes its tasks over. */
export function spawnNomad(version, { dataDir = tempDir(), cores, more = "" } = {}) {
  const config = `
    data_dir = "${dataDir}"
    server {
      enabled          = true
      bootstrap_expect = 1
      heartbeat_grace  = "10m"
    }
    client {
      enabled = true
      ${cores ? `reservable_cores = "${cores}"` : ""}
      chroot_env {
        "${busybox}" = "${busybox}"
        "/etc/passwd" = "/etc/passwd"
        "/etc/group" = "/etc/group"
      }
    }`;
  const folder = tempDir({ "agent.hcl": config, "more.hcl": more });
  const argv = [nomadPath(version), "agent", `-config=${nomadOfflineConfig}`, `-config=${folder}`];
  // Go's idle threads spin, which is dear under emulation.
  agents.push(start(argv, { env: { GOMAXPROCS: "1" } }));
  return agents.at(-1);
}

export async function startNomad(version, options) {
  const agent = spawnNomad(version, options);
  const wait = async (condition) => {
    const hasEnded = () => agent.child.exitCode !== null;
    const met = await waitFor(async () => hasEnded() || condition(), { timeoutMs: 300_000, intervalMs: 2000 }).catch(
      () => false,
    );
    assert.ok(met && !hasEnded(), `Nomad ${version} never got to ${condition}:\n${agent.output().slice(-4000)}`);
  };
  const node = async () => getFromNomad(`node/${(await getFromNomad("nodes"))[0].ID}`);
  await wait(async () => {
    const { Status, Attributes } = await node();
    return Status === "ready" && Attributes["nomad.version"] === version;
  });
  /** Runs `busybox sleep SECONDS` as a job, and returns its pid. The seconds tell the tasks apart. */
  const runJob = async (name, Driver, seconds, Resources = {}) => {
    const Config = { command: busybox, args: ["sleep", `${seconds}`] };
    // Logs would cost one more Nomad process for each task.
    const LogConfig = { Disabled: true };
    const Tasks = [{ Name: name, Driver, Config, LogConfig, Resources: { MemoryMB: 256, ...Resources } }];
    const body = JSON.stringify({ Job: { ID: name, Datacenters: ["dc1"], TaskGroups: [{ Name: "g", Tasks }] } });
    assert.equal((await fetch(`${API}/jobs`, { method: "POST", body })).status, 200);
    const settled = async () =>
      (await getFromNomad(`job/${name}/allocations`)).find((it) => it.ClientStatus !== "pending");
    await wait(settled);
    const { ClientStatus, TaskStates } = await settled();
    assert.equal(ClientStatus, "running", TaskStates[name].Events.map((event) => event.DisplayMessage).join("\n"));
    return Number(await waitFor(() => sh(`pgrep -xf '${busybox} sleep ${seconds}'`)));
  };
  return { agent, node, runJob };
}
