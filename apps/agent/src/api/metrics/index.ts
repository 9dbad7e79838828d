import { setImmediate as breathe } from "node:timers/promises";
import type { Output } from "../../access/stream.ts";
import { isTerminal } from "../../model/allocation.ts";
import { taskReports } from "../../wire/task-report.ts";
import type { ApiContext } from "../route.ts";
import type { Family, Labels } from "./family.ts";
import { jobMetrics } from "./job-metrics.ts";
import { nodeMetrics } from "./node-metrics.ts";
import { taskMetrics } from "./task-metrics.ts";

export const PROMETHEUS_TYPE = "text/plain; version=0.0.4; charset=utf-8";

/** Everything is read at the scrape, so no series outlives its allocation and an idle agent measures nothing. */
export async function collectMetrics(agent: ApiContext): Promise<Family[]> {
  const all = agent.runner.list();
  const live = all.filter(({ state }) => !isTerminal(state.ClientStatus));
  const [host, usages] = await Promise.all([agent.host.read(), agent.usage.readAll(live)]);
  const reports = all.flatMap((running) => taskReports(running, usages.get(running) ?? {}, agent.ooms));
  const families = [...nodeMetrics(agent, host), ...jobMetrics(agent), ...taskMetrics(reports, agent)];
  return families.filter((family) => family.samples.length > 0);
}

export async function sendPrometheus(families: readonly Family[], output: Output): Promise<void> {
  const spelt = new Map<Labels, string>();
  for (const { name: dotted, type, help, samples } of families) {
    const name = dotted.replaceAll(".", "_");
    let text = `# HELP ${name} ${help}\n# TYPE ${name} ${type}\n`;
    for (const { labels, value } of samples) {
      if (!spelt.has(labels)) spelt.set(labels, spell(labels));
      text += `${name}{${spelt.get(labels)}} ${value}\n`;
    }
    await output.write(Buffer.from(text));
    await breathe();
  }
}

function spell(labels: Labels): string {
  const quoted = (value: string): string => `"${value.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
  return Object.entries(labels)
    .map(([name, value]) => `${name}=${quoted(value)}`)
    .join(",");
}

/** Nomad's counters cover only the last interval. Ours are running totals, so they go among the gauges. */
export function toJsonMetrics(families: readonly Family[]): object {
  const Gauges = families.flatMap(({ name, samples }) =>
    samples.map(({ labels, value }) => ({ Name: name, Value: value, Labels: labels })),
  );
  const Timestamp = `${new Date().toISOString().slice(0, 19).replace("T", " ")} +0000 UTC`;
  return { Timestamp, Gauges, Points: [], Counters: [], Samples: [] };
}
