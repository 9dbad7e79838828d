import type { Job } from "@cgwarden/jobspec";
import { AccessError } from "../../model/access-error.ts";
import type { JobRef } from "../../model/scheduler-records.ts";
import type { RunningAllocation } from "../../ports/node-runner.ts";
import type { Scheduler } from "../../ports/scheduler.ts";
import type { ServiceCatalog } from "../../ports/workloads.ts";
import type { Call } from "../route.ts";

export function found<T>(value: T | undefined, what: string): T {
  if (value === undefined) throw new AccessError(404, `${what} not found`);
  return value;
}

export function jobRef(call: Call): JobRef {
  return { Namespace: call.query.text("namespace", "default"), JobID: call.id };
}

export function findJob(call: Call): Job {
  return found(call.agent.state.job(jobRef(call)), "job");
}

export function findRunning({ agent, id }: Pick<Call, "agent" | "id">): RunningAllocation {
  const running = agent.runner.get(id);
  if (running) return running;
  const collected = agent.state.allocation(id)?.collected;
  throw new AccessError(
    404,
    `Unknown allocation "${id}"${collected ? ": it has ended, and its files are collected" : ""}`,
  );
}

export function schedulerOf(call: Call): Scheduler {
  return call.agent.scheduler ?? askTheServers(call);
}

export function catalogOf(call: Call): ServiceCatalog {
  return call.agent.catalog ?? askTheServers(call);
}

export function askTheServers({ agent }: { readonly agent: Pick<Call["agent"], "config"> }): never {
  const servers = agent.config.client.servers.join(", ") || "found through Consul";
  throw new AccessError(
    501,
    `This node takes its work from Nomad servers (${servers}). Set NOMAD_ADDR to the HTTP address of one of them`,
  );
}
