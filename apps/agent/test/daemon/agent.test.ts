import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { freePorts } from "@cgwarden/vm/host";
import { expect, inject, onTestFinished, test, vi } from "vitest";
import { defaultAgentConfig } from "../../src/config/agent-config.ts";
import { startAgent } from "../../src/daemon/agent.ts";
import { createLog } from "../../src/util/log.ts";
import { noEngines } from "../support/no-engines.ts";

vi.setConfig({ testTimeout: 90_000 });
const patiently = { timeout: 60_000, interval: 50 };

function folder() {
  const directory = mkdtempSync(join(tmpdir(), "cgwarden agent "));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  return directory;
}

function client({ address, token_file }) {
  return async (path, method = "GET", body = undefined) => {
    const headers = { "X-Nomad-Token": readFileSync(token_file, "utf8").trim() };
    const response = await fetch(`${address}/v1/${path}`, { method, headers, body: body && JSON.stringify(body) });
    if (!response.ok) throw new Error(`${response.status} ${await response.text()}`);
    return response.json();
  };
}

async function start(settings = {}, dev = false) {
  const lines = [];
  const http = { address: "127.0.0.1", port: 0 };
  const config = { ...defaultAgentConfig, http, rawExec: { enabled: true, noCgroups: false }, ...settings };
  const log = createLog({ logLevel: "info", logJson: true }, (line) => lines.push(JSON.parse(line)));
  const agent = await startAgent(config, { dev, cgroups: false }, log);
  onTestFinished(() => agent.close());
  const ready = lines.find((line) => line["@message"] === "agent ready");
  return { ...agent, ready, call: client(ready) };
}

/** Starts a service, and returns its pid. */
async function runSleeper(call, directory) {
  const pidFile = join(directory, "pid");
  const Config = { command: "/bin/sh", args: ["-c", 'echo $$ >>"$0"; exec sleep 120', pidFile] };
  const Tasks = [{ Name: "t", Driver: "raw_exec", Config, Resources: { CPU: 10, MemoryMB: 16 } }];
  await call("jobs", "PUT", { Job: { ID: "sleeper", TaskGroups: [{ Name: "g", Tasks }] } });
  await expect.poll(async () => (await call("allocations"))[0].ClientStatus, patiently).toBe("running");
  await expect.poll(() => existsSync(pidFile) && readFileSync(pidFile, "utf8"), patiently).toMatch(/\n/);
  return () => readFileSync(pidFile, "utf8").trim().split("\n").map(Number);
}

test("a restart keeps the node's id and disturbs no task, and a second agent on the folder is refused", async () => {
  const dataDir = folder();
  const first = await start({ dataDir });
  const pids = await runSleeper(first.call, dataDir);
  await expect(start({ dataDir })).rejects.toThrow(/Another agent is using/);
  expect(statSync(join(dataDir, "client")).mode & 0o777).toBe(0o700);
  await first.close();
  const joining = { ...defaultAgentConfig.client, servers: ["127.0.0.1:1"] };
  await expect(start({ dataDir, client: joining })).rejects.toThrow("stop their jobs first");

  const second = await start({ dataDir });
  expect(second.ready.node_id).toBe(first.ready.node_id);
  expect(pids().map((pid) => existsSync(`/proc/${pid}`))).toEqual([true]);
  await second.call("job/sleeper", "DELETE");
  await expect.poll(async () => (await second.call("allocations"))[0].ClientStatus, patiently).toBe("complete");
  expect(pids().map((pid) => existsSync(`/proc/${pid}`))).toEqual([false]);
});

test("--dev stops its tasks on a signal, removes its temporary folder and exits with 0", async () => {
  const directory = folder();
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  writeFileSync(join(directory, "agent.hcl"), `ports {\n http = ${server.address().port}\n}\n`);
  await once(server.close(), "close");
  const cli = ["--conditions=@cgwarden/source", join(import.meta.dirname, "../../src/cli.ts")];
  const child = spawn(process.execPath, [...cli, "agent", "-dev", "--no-cgroups", "--log-json", "--config", directory]);
  onTestFinished(() => void child.kill());
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  await expect.poll(() => output, patiently).toMatch(/agent ready.*\n/);
  const ready = JSON.parse(/.*agent ready.*/.exec(output)[0]);
  const pids = await runSleeper(client(ready), directory);

  child.kill("SIGTERM");
  expect(await once(child, "exit")).toEqual([0, null]);
  expect([existsSync(`/proc/${pids()[0]}`), existsSync(ready.data_dir)]).toEqual([false, false]);
});

test.each([
  ["no data folder", () => ({ dataDir: undefined }), /needs a data folder/],
  ["a file for a folder", () => ({ dataDir: import.meta.filename }), /Cannot use .* for the agent's data/],
  [
    "no driver",
    () => ({
      docker: noEngines.docker,
      rawExec: { enabled: false },
      exec: { ...defaultAgentConfig.exec, enabled: false },
    }),
    /No driver can run tasks/,
  ],
  ["no cores", () => ({ client: { ...defaultAgentConfig.client, reservableCores: "4000" } }), /leave no core/],
])("with %s the agent does not start, and says why", async (_name, settings, reason) => {
  await expect(start({ dataDir: folder(), ...settings() })).rejects.toThrow(reason);
});

test("an agent whose port is taken lets go of its folder", async () => {
  const [dataDir, other] = [folder(), await start({}, true)];
  const http = { address: "127.0.0.1", port: Number(new URL(other.ready.address).port) };
  await expect(start({ dataDir, http })).rejects.toThrow(new RegExp(`${http.port}`));
  expect((await start({ dataDir })).ready.data_dir).toContain("cgwarden agent");
});

// Never regenerate a fixture: a new format adds a file beside them.
test.each([1, 2])("a data folder written in format %i opens, with its history, and takes variables", async (format) => {
  const dataDir = folder();
  mkdirSync(join(dataDir, "client"));
  const fixture = readFileSync(join(import.meta.dirname, `format-${format}.mdb.gz`));
  writeFileSync(join(dataDir, "client/cgwarden.mdb"), gunzipSync(fixture));
  const { call } = await start({ dataDir, client: { ...defaultAgentConfig.client, gcIntervalMs: 1e9 } }, true);

  expect((await call("jobs")).map(({ ID, Status }) => `${ID} ${Status}`)).toEqual([
    "report dead",
    "waiting pending",
    "web running",
  ]);
  expect((await call("job/web/versions")).Versions.map(({ Version, Stable }) => [Version, Stable])).toEqual([
    [1, true],
    [0, true],
  ]);
  expect((await call("job/web/submission?version=1")).Source).toContain('job "web"');
  expect((await call("job/web/deployment")).Status).toBe("successful");
  const [report] = await call("job/report/allocations");
  expect(report.TaskStates.t.Events.find(({ Type }) => Type === "Terminated").Details.exit_code).toBe("42");
  const web = async () => (await call("job/web/allocations"))[0].TaskStates.t;
  await expect.poll(web, patiently).toMatchObject({ State: "running", Restarts: 1 });
  await call("var/nomad/jobs/web", "PUT", { Items: { user: "ann" } });
  expect((await call("var/nomad/jobs/web")).Items).toEqual({ user: "ann" });
});

test("a task is not started twice after the keeper's folder was removed while no agent ran", async () => {
  const dataDir = folder();
  const first = await start({ dataDir });
  const pids = await runSleeper(first.call, dataDir);
  await first.close();
  rmSync(join(dataDir, "client/keeper"), { recursive: true });
  const second = await start({ dataDir });
  await second.call("job/sleeper", "DELETE");
  await expect.poll(async () => (await second.call("allocations"))[0].ClientStatus, patiently).toBe("complete");
  expect(pids().map((pid) => existsSync(`/proc/${pid}`))).toEqual([false]);
});

/** The built agent under a shell that has run `prelude`. */
async function spawnAgent(prelude) {
  const directory = folder();
  const [port] = await freePorts(1);
  writeFileSync(join(directory, "agent.hcl"), `ports {\n http = ${port}\n}\n`);
  const argv = [process.execPath, inject("cli"), "agent", "-dev", "--no-cgroups", "--log-json", "--config", directory];
  const child = spawn("sh", ["-c", `${prelude}; exec "$@"`, "sh", ...argv]);
  onTestFinished(() => child.kill() && once(child, "exit"));
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  await expect.poll(() => output, patiently).toMatch(/agent ready.*\n/);
  const ready = JSON.parse(/.*agent ready.*/.exec(output)[0]);
  return { child, directory, dataDir: ready.data_dir, call: client(ready), output: () => output };
}

test("SIGUSR1 opens no debugger in the agent or the keeper, and a strict umask closes no way of a task's", async () => {
  const { child, directory, dataDir, call, output } = await spawnAgent("umask 077");
  const [pid] = (await runSleeper(call, directory))();
  const keeper = Number(/^PPid:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]);
  for (const each of [child.pid, keeper]) process.kill(each, "SIGUSR1");
  const [{ ID }] = await call("allocations");
  const paths = ["", "alloc", `alloc/${ID}/alloc/logs/t.stdout.0`, "client"];
  expect(paths.map((path) => statSync(join(dataDir, path)).mode & 0o777)).toEqual([0o711, 0o711, 0o644, 0o700]);
  await call("job/sleeper", "DELETE");
  await expect.poll(async () => (await call("allocations"))[0].ClientStatus, patiently).toBe("complete");
  expect(output() + readFileSync(join(dataDir, "client/keeper/keeper.log"))).not.toMatch(/debugger|inspector/i);
});

test("a write that the store cannot make answers 500, and the agent serves on", async () => {
  const { call } = await spawnAgent("ulimit -f 7000");
  const Tasks = [{ Name: "t", Driver: "raw_exec", Config: { command: "true" } }];
  const jobOf = (ID, text) => ({ Job: { ID, Meta: { text }, TaskGroups: [{ Name: "g", Count: 0, Tasks }] } });
  await expect(call("jobs", "PUT", jobOf("large", "x".repeat(4e6)))).rejects.toThrow(/^500 Cannot write to the store/);
  await call("jobs", "PUT", jobOf("small", ""));
  expect((await call("jobs")).map(({ ID }) => ID)).toEqual(["small"]);
});
