import { timeMs } from "../measure.ts";
import type { Agent } from "./agent.ts";

const PROBE_EVERY_MS = 10;

/**
 * Gives the result of `work`, and the 99th percentile of the API meanwhile. Requests go out on a timer, whether or not
 * the last was answered, so that a stall counts for its whole length.
 */
export async function withProbes<T>(agent: Agent, work: Promise<T>): Promise<[T, number]> {
  const probes: Promise<number>[] = [];
  const timer = setInterval(() => probes.push(timeMs(() => agent.call("jobs"))), PROBE_EVERY_MS);
  const result = await work.finally(() => clearInterval(timer));
  const latencies = (await Promise.all(probes)).sort((a, b) => a - b);
  return [result, latencies[Math.ceil(latencies.length * 0.99) - 1] ?? Number.NaN];
}
