import { readFileSync } from "node:fs";
import { join } from "node:path";
import { cli, freePorts, run, start, tempDir, waitFor } from "@cgwarden/vm/host";

const NOWHERE = "unix:///nonexistent/socket";
const ALONE = {
  DOCKER_HOST: NOWHERE,
  CONTAINER_HOST: NOWHERE,
  CONSUL_HTTP_ADDR: NOWHERE,
  VAULT_ADDR: NOWHERE,
  CNI_PATH: "/nonexistent",
};

/** The built agent, with real processes and no cgroups. */
export async function startAgent(settings = "") {
  const [port] = await freePorts(1);
  const folder = tempDir({
    "agent.hcl": `name = "node-one"\nports { http = ${port} }\nplugin "raw_exec" { config { enabled = true } }
      client {\ncpu_total_compute = 4000\nmemory_total_mb = 2048\n}\n${settings}`,
  });
  const url = `http://127.0.0.1:${port}`;
  const launch = async () => {
    const flags = ["--no-cgroups", "--config", join(folder, "agent.hcl"), "--data-dir", join(folder, "data")];
    const started = start([cli, "agent", ...flags], { env: ALONE });
    await started.waitForOutput(/agent ready/);
    return started;
  };
  let running = await launch();
  const token = readFileSync(join(folder, "data/client/api.token"), "utf8").trim();
  const call = async (path: string, method = "GET", body?: object) => {
    const reply = await fetch(`${url}/v1/${path}`, {
      method,
      headers: { "X-Nomad-Token": token },
      body: JSON.stringify(body),
    });
    if (!reply.ok) throw new Error(`${path}: ${await reply.text()}`);
    return reply.json();
  };
  const submit = async (JobHCL: string) => call("jobs", "PUT", { Job: await call("jobs/parse", "PUT", { JobHCL }) });
  const isLive = ({ ClientStatus }) => ["pending", "running"].includes(ClientStatus);
  return {
    ...{ url, token, call, submit },
    log: () => running.output(),
    command: (args: string[], env = {}) => run([cli, ...args], { env: { NOMAD_ADDR: url, NOMAD_TOKEN: "", ...env } }),
    /** Returns the id of the job's allocation, once it has started. */
    async run(id: string, options?: JobOptions): Promise<string> {
      await submit(jobFile(id, options));
      const allocations = () => call(`job/${encodeURIComponent(id)}/allocations`);
      return waitFor(async () => (await allocations()).find(({ ClientStatus }) => ClientStatus !== "pending")?.ID);
    },
    async restart(meanwhile: () => Promise<unknown>) {
      await running.stop();
      await meanwhile().finally(async () => {
        running = await launch();
      });
    },
    async stop() {
      for (const { ID } of await call("jobs")) await call(`job/${encodeURIComponent(ID)}`, "DELETE");
      await waitFor(async () => !(await call("allocations")).some(isLive));
      await running.stop();
    },
  };
}

/** `job`, `group` and `task` are further lines of HCL. */
type JobOptions = Partial<Record<"script" | "job" | "group" | "task", string> & { memory: number }>;

export function jobFile(
  id: string,
  { script = "exec sleep 600", job = "", group = "", task = "", memory = 16 }: JobOptions = {},
): string {
  return `job ${JSON.stringify(id)} {
  ${job}
  group "g" {
    ${group}
    task "main" {
      driver = "raw_exec"
      ${task}
      config {
        command = "/bin/sh"
        args    = ["-c", ${JSON.stringify(script)}]
      }
      resources {
        cpu    = 10
        memory = ${memory}
      }
    }
  }
}
`;
}
