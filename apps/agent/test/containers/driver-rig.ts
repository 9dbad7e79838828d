import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { systemClock } from "@cgwarden/core";
import { completeJob } from "@cgwarden/jobspec";
import { defaultAgentConfig } from "../../src/config/agent-config.ts";
import { Engine } from "../../src/drivers/docker/engine/engine.ts";
import { docker, podman } from "../../src/drivers/docker/entries.ts";
import { placedTasks } from "../../src/model/placed-task.ts";

export const NODE = { ID: "node-1", Name: "host" };
export const NO_CONFINEMENT = { limits: () => ({}), allowedCores: async () => undefined };

export function placedTask(Driver, Config, ID = "a1") {
  const Job = completeJob({ ID: "j", TaskGroups: [{ Name: "g", Tasks: [{ Name: "t", Driver, Config }] }] });
  return placedTasks({ ID, Job, TaskGroup: "g", AllocatedResources: { Tasks: {}, Shared: {} } })[0];
}

/** The driver `name` with no runner around it, on the engine at `endpoint`, with its files in `directory`. */
export function driverRig({ name = "docker", endpoint, directory, image, plugin: common = {} }) {
  const entry = { docker, podman }[name];
  const [ID, drivers, notices, warnings] = [randomUUID(), [], [], []];
  const [taskDirectory, sharedDirectory] = ["t", "alloc"].map((each) => join(directory, ID, each));
  for (const path of [`${taskDirectory}/local`, `${taskDirectory}/secrets`, `${sharedDirectory}/logs`])
    mkdirSync(path, { recursive: true });
  const engine = new Engine(name, { endpoint, tls: common.tls ?? {} });
  const contextOf = (plugin) => {
    const defaults = defaultAgentConfig[name];
    const settings = { ...defaults, endpoint, ...common, ...plugin, gc: { ...defaults.gc, ...plugin.gc } };
    const warn = (message) => warnings.push(message);
    return {
      config: { [name]: settings },
      node: NODE,
      stateDir: directory,
      clock: { ...systemClock, wallTime: (atMs) => atMs },
      warn,
    };
  };
  return {
    ...{ entry, notices, warnings, taskDirectory, contextOf, containerName: `t-${ID}` },
    call: (method, path, call) => engine.call(method, path, { what: path, ...call }),
    /** The names of this allocation's containers. */
    async containers() {
      const all = await this.call("GET", "/containers/json", { query: { all: "true" } });
      return all.map(({ Names }) => Names[0].slice(1)).filter((each) => each.includes(ID));
    },
    /** As a new agent would load it. `run` is `prepare`, then `start`. */
    async open(plugin = {}) {
      const driver = await entry.load(contextOf(plugin));
      driver.onNotice((_run, message) => notices.push(message));
      drivers.push(driver);
      const run = async (spec, signal = new AbortController().signal) => {
        await driver.prepare(spec, signal);
        return driver.start(spec, signal);
      };
      return Object.assign(driver, { run });
    },
    script(script, { run = 0, ...config } = {}, more = {}) {
      const Config = { image, command: "sh", args: ["-c", script], network_mode: "none", ...config };
      const [placed, confinement] = [placedTask(name, Config, ID), NO_CONFINEMENT];
      const logs = { directory: `${sharedDirectory}/logs`, name: "t", maxFiles: 3, maxFileBytes: 2 ** 24 };
      return {
        ...{ id: `${ID}.t.${run}`, env: { WORD: "a b" }, taskDirectory, sharedDirectory, placed, confinement, logs },
        config: entry.readConfig(placed.task, (reference) => reference),
        ...more,
      };
    },
    output(stream = "stdout") {
      const path = `${sharedDirectory}/logs/t.${stream}.0`;
      return existsSync(path) ? readFileSync(path, "latin1") : "";
    },
    close: () => Promise.all(drivers.map((driver) => driver.close())),
  };
}
