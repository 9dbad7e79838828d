import assert from "node:assert/strict";
import { chmodSync, copyFileSync } from "node:fs";
import { basename, join } from "node:path";
import {
  cli,
  consulPath,
  freePorts,
  nomadOfflineConfig,
  nomadPath,
  type Running,
  start,
  tempDir,
  waitFor,
} from "@cgwarden/vm/host";

const NOBODY = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : {};

export interface Program {
  /** `host:port` */
  readonly address: string;
  process: Running;
  // biome-ignore lint/suspicious/noExplicitAny: its JSON
  api(path: string, body?: object, method?: string): Promise<any>;
}

async function whenUp(
  process: Running,
  port: number | undefined,
  isUp: (program: Program) => Promise<unknown>,
): Promise<Program> {
  const address = `127.0.0.1:${port}`;
  const api: Program["api"] = async (path, body, method = body ? "PUT" : "GET") => {
    const response = await fetch(`http://${address}/v1/${path}`, { method, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${path}: ${response.status} ${text}`);
    return text === "" ? undefined : JSON.parse(text);
  };
  const program = { address, process, api };
  await waitFor(() => isUp(program), { timeoutMs: 120_000 }).catch(async (error) =>
    assert.fail(`${error}\n${(await process.stop()).output}`),
  );
  return program;
}

/** On loopback, and with no memory of an earlier one on the same port. */
export async function startConsul(httpPort?: number): Promise<Program> {
  const [free, server, serf_lan] = await freePorts(3);
  const http = httpPort ?? free;
  const ports = { http, server, serf_lan, serf_wan: -1, dns: -1, grpc: -1 };
  const folder = tempDir({ "consul.json": JSON.stringify({ ports, disable_update_check: true, node_name: "one" }) });
  const process = start([consulPath(), "agent", "-dev", "-bind=127.0.0.1", "-log-level=warn", `-config-dir=${folder}`]);
  return whenUp(process, http, ({ api }) => api("status/leader"));
}

/** Ours or Nomad's, alone, with the Consul that the test started or with none. */
export async function startDevAgent(
  kind: "ours" | "Nomad",
  consul?: Pick<Program, "address">,
  config = "",
): Promise<Program> {
  const [http, rpc, serf] = await freePorts(3);
  const withConsul = `consul { address = "${consul?.address}" }
    client { options = { "fingerprint.denylist" = "env_aws,env_gce,env_azure,env_digitalocean,vault" } }`;
  const folder = tempDir({
    "own.hcl": `name = "node"\nports { http = ${http}, rpc = ${rpc}, serf = ${serf} }\n${consul ? withConsul : ""}\n${config}`,
  });
  chmodSync(folder, 0o777);
  // Nomad runs as a user who cannot touch this machine's cgroups, nor perhaps read the originals.
  const copy = (path: string): string => {
    copyFileSync(path, join(folder, basename(path)));
    return join(folder, basename(path));
  };
  const flags = ["agent", "-dev", `-config=${copy(nomadOfflineConfig)}`, `-config=${folder}/own.hcl`];
  const options = { cwd: folder, env: { HOME: folder, TMPDIR: folder } };
  const process =
    kind === "ours"
      ? start([cli, ...flags, "--no-cgroups"], options)
      : start([copy(nomadPath("1.11.3")), ...flags], { ...options, ...NOBODY });
  return whenUp(process, http, async ({ api }) => (await api("nodes"))[0].Status === "ready");
}

export async function submit(agent: Pick<Program, "api">, JobHCL: string): Promise<void> {
  await agent.api("jobs", { Job: await agent.api("jobs/parse", { JobHCL }) });
}

/** Waits until the job's deployments, oldest first, have these statuses. */
export async function deployments(
  agent: Pick<Program, "api">,
  job: string,
  expected: readonly string[],
): Promise<void> {
  await until(async () => {
    const all: { Status: string; JobVersion: number }[] = await agent.api(`job/${job}/deployments`);
    return all.sort((one, other) => one.JobVersion - other.JobVersion).map(({ Status }) => Status);
  }, expected);
}

export async function until(read: () => Promise<unknown>, expected: unknown): Promise<void> {
  const holds = async (): Promise<boolean> => assert.deepEqual(await read(), expected) ?? true;
  await waitFor(holds, { timeoutMs: 120_000, intervalMs: 200 }).catch(holds);
}
