import type { Job } from "@cgwarden/jobspec";
import { AccessError } from "../../model/access-error.ts";
import type { JobRef } from "../../model/scheduler-records.ts";
import type { RunningAllocation } from "../../ports/node-runner.ts";
import type { Scheduler } from "../../ports/scheduler.ts";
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

export function schedulerOf({ agent }: Call): Scheduler {
  if (agent.scheduler) return agent.scheduler;
  const servers = agent.config.client.servers.join(", ");
  throw new AccessError(
    501,
    `This node takes its work from Nomad servers (${servers}). Set NOMAD_ADDR to the HTTP address of one of them`,
  );
}

/** The part of a list that the request asks for, by `namespace`, `prefix`, `per_page` and `next_token`. */
export function select<T extends { readonly ID: string; readonly Namespace?: string }>(
  call: Call,
  all: readonly T[],
): T[] {
  const { query } = call;
  const [namespace, prefix, token] = [
    query.text("namespace", "default"),
    query.text("prefix"),
    query.text("next_token"),
  ];
  const matching = all.filter(
    (item) => item.ID.startsWith(prefix) && (namespace === "*" || (item.Namespace ?? namespace) === namespace),
  );
  const perPage = query.count("per_page");
  if (!perPage && !token) return matching;
  // Pages go by id, so an exact match comes first and a token stays good when its own item has gone.
  const rest = matching
    .map((item) => ({ item, key: Buffer.from(`${item.ID}\0${item.Namespace ?? ""}`).toString("hex") }))
    .filter(({ key }) => key >= token)
    .sort((one, other) => (one.key < other.key ? -1 : 1));
  const next = perPage ? rest[perPage] : undefined;
  if (next) call.setHeader("X-Nomad-NextToken", next.key);
  return rest.slice(0, perPage || undefined).map(({ item }) => item);
}
