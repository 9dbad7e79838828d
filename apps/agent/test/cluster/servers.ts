import assert from "node:assert/strict";
import { join } from "node:path";
import {
  type Finished,
  freePorts,
  nomadOfflineConfig,
  nomadPath,
  type Running,
  type RunOptions,
  run,
  start,
  tempDir,
  waitFor,
} from "@cgwarden/vm/host";

export interface Server {
  readonly http: string;
  readonly rpc: string;
  process?: Running;
  start(): void;
  kill(): Promise<void>;
}

/** Real Nomad servers on loopback, and the stock CLI pointed at them. */
export class Servers {
  readonly all: Server[] = [];
  readonly program: string;
  token = "";

  constructor(version: string) {
    this.program = nomadPath(version);
  }

  async start({ count = 1, config = "" } = {}): Promise<void> {
    const ports = await freePorts(3 * count);
    const peers = ports.filter((_, index) => index % 3 === 2).map((port) => `127.0.0.1:${port}`);
    for (let index = 0; index < count; index++) {
      const [http, rpc, serf] = ports.slice(3 * index);
      const folder = tempDir({
        "more.hcl": config,
        "server.hcl": `
          name = "server-${index}"
          ports { http = ${http}, rpc = ${rpc}, serf = ${serf} }
          server {
            enabled           = true
            bootstrap_expect  = ${count}
            min_heartbeat_ttl = "2s"
            ${count > 1 ? `server_join { retry_join = ${JSON.stringify(peers)}, retry_interval = "1s" }` : ""}
          }`,
      });
      const configs = [nomadOfflineConfig, join(folder, "server.hcl"), join(folder, "more.hcl")];
      const argv = [this.program, "agent", `-data-dir=${folder}/data`, ...configs.map((path) => `-config=${path}`)];
      const server: Server = {
        http: `http://127.0.0.1:${http}`,
        rpc: `127.0.0.1:${rpc}`,
        start() {
          server.process = start(argv);
        },
        async kill() {
          const { process } = server;
          server.process = undefined;
          await process?.stop("SIGKILL");
        },
      };
      this.all.push(server);
      server.start();
    }
    await this.leader();
  }

  get address(): string {
    return (this.all.find((server) => server.process) ?? assert.fail("no server is up")).http;
  }

  leader(): Promise<Server> {
    const find = async (): Promise<Server | undefined> => {
      const rpc = await this.api("status/leader");
      return this.all.find((server) => server.process && server.rpc === rpc);
    };
    return waitFor(find, { what: "a leader", timeoutMs: 120_000, intervalMs: 250 }).catch((error) =>
      assert.fail(`${error}\n${this.all[0]?.process?.output()}`),
    );
  }

  // biome-ignore lint/suspicious/noExplicitAny: Nomad's JSON
  async api(path: string, body?: object, method = body ? "POST" : "GET"): Promise<any> {
    const headers = { "X-Nomad-Token": this.token };
    const response = await fetch(`${this.address}/v1/${path}`, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${path}: ${response.status} ${text}`);
    return text === "" ? undefined : JSON.parse(text);
  }

  get env(): Record<string, string> {
    return { NOMAD_ADDR: this.address, NOMAD_TOKEN: this.token, NOMAD_CLI_NO_COLOR: "1" };
  }

  attempt(args: string[], options: RunOptions = {}): Promise<Finished> {
    return run([this.program, ...args], { ...options, env: { ...this.env, ...options.env } });
  }

  /** A command that must succeed. */
  async nomad(args: string[], options: RunOptions = {}): Promise<string> {
    const result = await this.attempt(args, options);
    assert.equal(result.code, 0, `nomad ${args.join(" ")}\n${result.output}`);
    return result.stdout;
  }

  async submit(JobHCL: string): Promise<void> {
    await this.api("jobs", { Job: await this.api("jobs/parse", { JobHCL, Canonicalize: true }) });
  }

  /** Waits until exactly `count` of the job's allocations have that status, and returns them. */
  // biome-ignore lint/suspicious/noExplicitAny: Nomad's JSON
  async allocations(job: string, status: string, count: number): Promise<any[]> {
    const find = async (): Promise<unknown[]> => {
      const all: { ClientStatus: string }[] = await this.api(`job/${job}/allocations`);
      const found = all.filter(({ ClientStatus }) => ClientStatus === status);
      assert.equal(found.length, count, JSON.stringify(all));
      return found;
    };
    return waitFor(find, { what: `${count} ${status} allocations of ${job}`, timeoutMs: 120_000, intervalMs: 250 });
  }

  async stop(): Promise<void> {
    await Promise.all(this.all.map((server) => server.kill()));
  }
}
