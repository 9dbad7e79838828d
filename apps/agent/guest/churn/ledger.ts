import { chmodSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { tempDir } from "@cgwarden/vm/guest";
import { networkJob, taskOf } from "../networks/support.ts";
import { violate } from "./journal.ts";

/** Each run of a task adds a line to the file of its name, in a host volume that outlasts every allocation. */
export const LEDGER = tempDir();
chmodSync(LEDGER, 0o777);

export const DRIVERS = ["raw_exec", "exec", "docker"];

export const runsOf = (name) =>
  existsSync(join(LEDGER, name)) ? readFileSync(join(LEDGER, name), "utf8").split("\n").slice(0, -1) : [];

export const runNames = () => readdirSync(LEDGER);

export function judgeDoubles() {
  for (const name of runNames()) if (runsOf(name).length > 1) violate(`${name} ran in each of ${runsOf(name)}`);
}

/** One task, on the bridge unless `network` says otherwise, that signs the ledger as `run` and then runs `script`. */
export function countedJob(ID, driver, script, { run = ID, network = {}, task = {}, group = {} } = {}) {
  const hasMounts = driver !== "raw_exec";
  const sign = `echo $NOMAD_ALLOC_ID >>${hasMounts ? "/ledger" : LEDGER}/${run}`;
  const mounts = hasMounts && { VolumeMounts: [{ Volume: "ledger", Destination: "/ledger" }] };
  const volumes = hasMounts && { Volumes: { ledger: { Name: "ledger", Type: "host", Source: "ledger" } } };
  const config = driver === "docker" && network.Mode === "host" ? { network_mode: "none" } : {};
  const tasks = [taskOf("t", driver, `${sign}; ${script}`, { config, ...mounts, ...task })];
  return networkJob(ID, network, tasks, { ...volumes, ...group });
}
