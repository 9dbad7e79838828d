import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cli, freePorts, type Running, start, tempDir, waitFor } from "@cgwarden/vm/host";
import type { Servers } from "./servers.ts";

interface Options {
  readonly config?: string;
  readonly env?: Record<string, string>;
  /** It is told of no server, so `config` must name a Consul. */
  readonly usesDiscovery?: boolean;
  /** It joins no server, and places its own work. */
  readonly isAlone?: boolean;
  /** How to start it, in place of the built CLI. */
  readonly cli?: readonly string[];
  /** Only in a guest. */
  readonly cgroups?: boolean;
}

/** Our agent, as a client of real servers. It is told of the first server only, and must discover the others. */
export class ClientNode {
  readonly name: string;
  readonly folder = tempDir();
  readonly #servers: Servers;
  readonly #options: Options;
  process: Running | undefined;
  http = "";
  id = "";

  constructor(servers: Servers, name: string, options: Options = {}) {
    this.#servers = servers;
    this.name = name;
    this.#options = options;
  }

  async start(): Promise<Running> {
    const { config = "", env, cgroups, usesDiscovery, isAlone, cli: program = [cli] } = this.#options;
    const port = new URL(this.http || `http://127.0.0.1:${(await freePorts(1))[0]}`).port;
    this.http = `http://127.0.0.1:${port}`;
    const path = join(this.folder, "client.hcl");
    writeFileSync(
      path,
      `name     = "${this.name}"
       data_dir = "${this.folder}/data"
       ports { http = ${port} }
       client {
         enabled           = true
         servers           = ${JSON.stringify(usesDiscovery || isAlone ? [] : [this.#servers.all[0]?.rpc])}
         network_interface = "lo"
         cpu_total_compute = 40000
       }
       plugin "raw_exec" { config { enabled = true } }
       ${isAlone ? "server { enabled = true }" : ""}
       ${config}`,
    );
    this.process = start([...program, "agent", "--config", path, ...(cgroups ? [] : ["--no-cgroups"])], { env });
    return this.process;
  }

  async join(): Promise<void> {
    await this.start();
    await this.hasStatus("ready");
  }

  async hasStatus(status: string): Promise<void> {
    const check = async (): Promise<string | undefined> => {
      const nodes: Record<string, string>[] = await this.#servers.api("nodes");
      return nodes.find(({ Name, Status }) => Name === this.name && Status === status)?.ID;
    };
    this.id = await waitFor(check, { what: `${this.name} to be ${status}`, timeoutMs: 90_000, intervalMs: 250 }).catch(
      (error) => assert.fail(`${error}\n${this.process?.output()}`),
    );
  }

  /** The main processes of this node's tasks, as the kernel lists them. They `exec sleep`. */
  tasks(job: string): { pid: number; allocation: string }[] {
    return this.#processes()
      .filter(({ text }) => text.startsWith("sleep\0") && text.includes(`\0NOMAD_JOB_ID=${job}\0`))
      .map(({ pid, text }) => ({ pid, allocation: /NOMAD_ALLOC_ID=([^\0]+)/.exec(text)?.[1] ?? "" }));
  }

  /** Ends the agent, then the keeper and the tasks that it leaves running, as a power cut would. */
  async destroy(): Promise<void> {
    await this.process?.stop("SIGKILL");
    await waitFor(() => {
      const left = this.#processes();
      for (const { pid } of left) process.kill(pid, "SIGKILL");
      return left.length === 0;
    });
  }

  /** Whatever this node started names its private folder, on its command line or in its environment. */
  #processes(): { pid: number; text: string }[] {
    return readdirSync("/proc")
      .filter((name) => /^\d+$/.test(name))
      .map((name) => ({ pid: Number(name), text: describeProcess(name) }))
      .filter(({ text }) => text.includes(`${this.folder}/data`));
  }
}

function describeProcess(pid: string): string {
  try {
    return readFileSync(`/proc/${pid}/cmdline`, "utf8") + readFileSync(`/proc/${pid}/environ`, "utf8");
  } catch {
    // It has ended, or is another user's.
    return "";
  }
}

interface JobOptions {
  readonly type?: string;
  readonly count?: number;
  readonly script?: string;
  readonly group?: string;
  readonly resources?: string;
  readonly task?: string;
}

export function jobFile(name: string, options: JobOptions = {}): string {
  const { type = "service", count = 1, script = "exec sleep 900", group = "", task = "" } = options;
  const rollout = 'max_parallel = 1\nmin_healthy_time = "200ms"';
  return `job "${name}" {
    type = "${type}"
    group "main" {
      count = ${count}
      ${type === "service" ? `update {\n${rollout}\n}\nmigrate {\n${rollout}\n}` : ""}
      ${group}
      task "work" {
        driver = "raw_exec"
        config {
          command = "/bin/sh"
          args    = ["-c", ${JSON.stringify(script)}]
        }
        resources {
          ${options.resources ?? "cpu = 20\nmemory = 32"}
        }
        ${task}
      }
    }
  }`;
}
