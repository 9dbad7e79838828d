import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { type IncomingHttpHeaders, request } from "node:http";
import { connect, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { createFolders } from "../../src/allocdir/disk-folders.ts";
import { API_LIMITS, type ApiLimits } from "../../src/api/limits.ts";
import type { ServedNode } from "../../src/api/route.ts";
import { startApi } from "../../src/api/server.ts";
import { type AgentConfig, defaultAgentConfig } from "../../src/config/agent-config.ts";
import { openLocal } from "../../src/control/local/control-plane.ts";
import { LocalHost } from "../../src/keeper/host/local-host.ts";
import { describeMachine } from "../../src/node/machine.ts";
import { startNode } from "../../src/node/start-node.ts";
import { ofThisProcess } from "../../src/node/surroundings.ts";
import { createMemoryStore } from "../../src/store/memory-store.ts";

export interface Reply {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly text: string;
}

export interface AgentOptions {
  readonly config?: Partial<AgentConfig>;
  readonly limits?: Partial<ApiLimits>;
  readonly context?: Partial<ServedNode>;
}

export const eventually = <T>(check: () => T | Promise<T>): Promise<T> => vi.waitFor(check, { timeout: 20_000 });

export function shellJob(ID: string, script: string, fields: object = {}): object {
  const Config = { command: "/bin/sh", args: ["-c", script] };
  const Tasks = [{ Name: "main", Driver: "raw_exec", Config, Resources: { CPU: 10, MemoryMB: 32 } }];
  const group = { Name: "g", Tasks, RestartPolicy: { Attempts: 0, Mode: "fail" } };
  return { ID, TaskGroups: [group], ...fields };
}

/** The real scheduler and runner with real processes and no cgroups, behind the API, until the test ends. */
export async function startTestAgent(options: AgentOptions = {}) {
  const context = { ...(await assemble(options.config)), ...options.context };
  const api = await startApi(context, { ...API_LIMITS, ...options.limits });
  onTestFinished(() => api.close());
  const token = readFileSync(api.tokenFile, "utf8").trim();
  const port = Number(new URL(api.url).port);

  /** `route` is such as `PUT jobs`. Given `headers`, the token is left out. */
  async function call(route: string, body?: unknown, headers: object = { "X-Nomad-Token": token }): Promise<Reply> {
    const [method, path] = route.split(" ");
    const sent = request({
      host: new URL(api.url).hostname,
      port,
      method,
      path: `/v1/${path}`,
      headers: { ...headers },
      agent: false,
    });
    sent.end(typeof body === "string" || Buffer.isBuffer(body) ? body : JSON.stringify(body));
    const [response] = await once(sent, "response");
    const text = Buffer.concat(await response.toArray()).toString();
    return { status: response.statusCode, headers: response.headers, text };
  }

  async function json(route: string, body?: unknown) {
    const { status, text } = await call(route, body);
    if (status !== 200) throw new Error(`${route}: ${status} ${text}`);
    return JSON.parse(text);
  }

  /** Returns the allocation's id once its task has started. */
  async function runScript(name: string, script: string, fields?: object): Promise<string> {
    await json("PUT jobs", { Job: shellJob(name, script, fields) });
    return eventually(async () => {
      const [allocation] = await json(`GET job/${encodeURIComponent(name)}/allocations`);
      if (allocation.ClientStatus === "pending") throw new Error(`not started: ${JSON.stringify(allocation)}`);
      return allocation.ID;
    });
  }

  /** Sends `text` and then nothing. `answer` is all that came before the connection closed. */
  function raw(text: string): { socket: Socket; answer: Promise<string> } {
    const socket = connect(port, "127.0.0.1").on("error", () => {});
    let answer = "";
    socket.on("data", (data) => (answer += data)).write(text);
    return { socket, answer: new Promise((resolve) => socket.on("close", () => resolve(answer))) };
  }

  return { ...api, context, token, port, call, json, runScript, raw };
}

async function assemble(overrides: Partial<AgentConfig> = {}): Promise<ServedNode> {
  const dataDir = realpathSync(mkdtempSync(join(tmpdir(), "api-")));
  const stateDir = join(dataDir, "client");
  mkdirSync(stateDir);
  const config = {
    ...defaultAgentConfig,
    name: "node-one",
    http: { address: "127.0.0.1", port: 0 },
    rawExec: { enabled: true, noCgroups: false },
    client: { ...defaultAgentConfig.client, cpuTotalComputeMHz: 4000, memoryTotalMB: 1024 },
    ...overrides,
    dataDir,
  };
  const id = "0a0b0c0d-0000-4000-8000-000000000000";
  const host = new LocalHost();
  const parts = {
    ...{ config, host, dev: false, enforcement: { bestEffort: false }, store: createMemoryStore() },
    machine: await describeMachine({ id, config, dev: true, directory: dataDir }),
    folders: createFolders(join(dataDir, "alloc"), host),
    log: { debug() {}, info() {}, warn() {}, error: console.error },
    surroundings: { ...ofThisProcess(), random: () => 0, env: { PATH: process.env.PATH }, isRoot: false },
  };
  const node = await startNode(parts, openLocal);
  onTestFinished(async () => {
    await node.scheduler.close();
    await node.runner.stopAll();
    await node.close();
    await host.close();
    rmSync(dataDir, { recursive: true });
  });
  return { ...node, stateDir };
}
