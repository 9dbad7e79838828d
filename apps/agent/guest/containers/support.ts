import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { cli, run, waitFor } from "@cgwarden/vm/guest";
import { Agent, cgroupOf, type JobOptions, shellJob, taskCgroups } from "../service/agent-support.ts";

export const IMAGE = "localhost/busybox:1";
export const IDLE = "exec sleep 100000";

/** One task, `t`, in a container with no network, unless `config` says otherwise. `group` and `task` add fields. */
export function containerJob(id, script, { config, group, task, ...options }: JobOptions & { group?; task? } = {}) {
  const job = shellJob(id, script, {
    driver: "docker",
    ...options,
    config: { image: IMAGE, network_mode: "none", ...config },
  });
  Object.assign(job.TaskGroups[0], group);
  Object.assign(job.TaskGroups[0].Tasks[0], task);
  return job;
}

/** The guest's agent, with the engine that it runs containers on. */
export class ContainerAgent extends Agent {
  constructor(engine, driver = "docker") {
    super();
    Object.assign(this, { engine, driver });
  }

  async start(settings) {
    this.settings = settings;
    await super.start(settings);
    await this.waitForHealth(true);
  }

  waitForHealth(healthy) {
    return waitFor(async () => (await this.call("nodes"))[0].Drivers[this.driver].Healthy === healthy, {
      intervalMs: 500,
    });
  }

  async inspect(job) {
    return this.engine.call("GET", `/containers/t-${(await this.allocation(job)).ID}/json`);
  }

  /** Returns the container's pid. */
  async runContainer(id, script, options) {
    await this.submit(containerJob(id, script, { driver: this.driver, ...options }));
    await this.waitForStatus(id, "running");
    return (await this.inspect(id)).State.Pid;
  }

  /** Runs one of our commands against this agent. */
  command(words, options) {
    return run([cli, ...words], {
      env: { NODE_COMPILE_CACHE: "/tmp/compile-cache", NOMAD_TOKEN: this.token },
      ...options,
    });
  }

  async assertNothingLeft() {
    await this.stopAll();
    await waitFor(async () => (await this.engine.call("GET", "/containers/json?all=1")).length === 0, {
      intervalMs: 500,
    });
    await waitFor(() => !readdirSync(join(this.dataDir, "client", this.driver)).some((name) => name.endsWith(".run")));
    assert.deepEqual(await taskCgroups(), []);
  }
}

export const taskGroupOf = (pid, controller) => dirname(cgroupOf(pid, controller));
