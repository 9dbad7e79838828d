import { type Cgroup, defineState } from "../cgroup.ts";
import { fail } from "../errno.ts";
import { parseSigned, parseUnsigned, scanUnsigned, U64_MAX } from "../parse.ts";
import { usageOf } from "../usage.ts";
import { belowRoot, type ControlFile, type Controller, keyed, since } from "./file.ts";

interface Bandwidth {
  /** Microseconds; absent for no limit. */
  readonly quota: bigint | undefined;
  readonly period: bigint;
  readonly burst: bigint;
}

const MAX_QUOTA = 2n ** 44n - 1n;
const MICROS_PER_TICK = 10_000;

const stateOf = defineState("cpu", () => ({
  shares: 1024n,
  weight: 100n,
  idle: false,
  bandwidth: { quota: undefined, period: 100_000n, burst: 0n } as Bandwidth,
}));

/** On v1 no cgroup may have a greater share of a CPU than its parent. */
function checkNesting(cgroup: Cgroup, changed: Cgroup, bandwidth: Bandwidth, ceiling?: bigint): void {
  const { quota, period } = cgroup === changed ? bandwidth : stateOf(cgroup).bandwidth;
  const ratio = quota === undefined ? ceiling : (quota << 20n) / period;
  if (ratio !== undefined && ceiling !== undefined && ratio > ceiling) fail("EINVAL");
  for (const child of cgroup.children.values()) checkNesting(child, changed, bandwidth, ratio);
}

function setBandwidth(cgroup: Cgroup, change: Partial<Bandwidth>): void {
  const bandwidth = { ...stateOf(cgroup).bandwidth, ...change };
  const { quota = 1000n, period } = bandwidth;
  if (!cgroup.parent || quota < 1000n || quota > MAX_QUOTA || period < 1000n || period > 1_000_000n) fail("EINVAL");
  if (bandwidth.quota !== undefined && (bandwidth.burst > quota || bandwidth.burst + quota > MAX_QUOTA)) fail("EINVAL");
  if (!cgroup.isV2) checkNesting(cgroup.hierarchy.root, cgroup, bandwidth);
  stateOf(cgroup).bandwidth = bandwidth;
}

function throttling(cgroup: Cgroup): Record<string, number> {
  const { throttledPeriods } = usageOf(cgroup);
  return { nr_periods: throttledPeriods, nr_throttled: throttledPeriods };
}

export function readCpuStat(cgroup: Cgroup): string[] {
  const { userMicros, systemMicros, throttledMicros } = usageOf(cgroup);
  return keyed({
    usage_usec: userMicros + systemMicros,
    user_usec: userMicros,
    system_usec: systemMicros,
    ...(cgroup.has("cpu") && { ...throttling(cgroup), throttled_usec: throttledMicros }),
  });
}

const burst: ControlFile = {
  when: since(5, 14),
  read: (cgroup) => stateOf(cgroup).bandwidth.burst,
  write(cgroup, text) {
    const micros = parseUnsigned(text);
    setBandwidth(cgroup, { burst: micros > U64_MAX / 1000n ? fail("EINVAL") : micros });
  },
};

/** A change either way resets the weight. */
const idle: ControlFile = {
  when: since(5, 15),
  read: (cgroup) => Number(stateOf(cgroup).idle),
  write(cgroup, text) {
    const value = parseSigned(text);
    if (!cgroup.parent || (value !== 0n && value !== 1n)) fail("EINVAL");
    if (stateOf(cgroup).idle === (value === 1n)) return;
    const least = cgroup.machine.profile.since(6, 12) ? 1n : 0n;
    Object.assign(
      stateOf(cgroup),
      value ? { idle: true, shares: 3n, weight: least } : { idle: false, shares: 1024n, weight: 100n },
    );
  },
};

export const cpu: Controller = {
  v1: {
    "cpu.cfs_burst_us": burst,
    "cpu.idle": idle,
    "cpu.shares": {
      read: (cgroup) => stateOf(cgroup).shares,
      write(cgroup, text) {
        const shares = parseUnsigned(text);
        if (!cgroup.parent || stateOf(cgroup).idle) fail("EINVAL");
        stateOf(cgroup).shares = BigInt(Math.min(Math.max(Number(shares), 2), 262_144));
      },
    },
    "cpu.cfs_quota_us": {
      read: (cgroup) => stateOf(cgroup).bandwidth.quota ?? -1,
      write(cgroup, text) {
        const quota = parseSigned(text);
        setBandwidth(cgroup, { quota: quota < 0n ? undefined : quota });
      },
    },
    "cpu.cfs_period_us": {
      read: (cgroup) => stateOf(cgroup).bandwidth.period,
      write: (cgroup, text) => setBandwidth(cgroup, { period: parseUnsigned(text) }),
    },
    "cpu.stat": {
      read: (cgroup) => keyed({ ...throttling(cgroup), throttled_time: usageOf(cgroup).throttledMicros * 1000 }),
    },
  },
  v2: belowRoot({
    "cpu.max.burst": burst,
    "cpu.idle": idle,
    "cpu.weight": {
      read: (cgroup) => stateOf(cgroup).weight,
      write(cgroup, text) {
        const weight = parseUnsigned(text);
        if (weight < 1n || weight > 10_000n) fail("ERANGE");
        stateOf(cgroup).weight = stateOf(cgroup).idle ? fail("EINVAL") : weight;
      },
    },
    "cpu.max": {
      read: (cgroup) => `${stateOf(cgroup).bandwidth.quota ?? "max"} ${stateOf(cgroup).bandwidth.period}`,
      write(cgroup, text) {
        const [first = "", second = ""] = text.trim().split(/\s+/);
        const quota = first === "max" ? undefined : (scanUnsigned(first) ?? fail("EINVAL"));
        setBandwidth(cgroup, { quota, period: scanUnsigned(second) ?? stateOf(cgroup).bandwidth.period });
      },
    },
  }),
};

export const cpuacct: Controller = {
  v1: {
    "cpuacct.usage": { read: (cgroup) => (usageOf(cgroup).userMicros + usageOf(cgroup).systemMicros) * 1000 },
    "cpuacct.usage_user": { read: (cgroup) => usageOf(cgroup).userMicros * 1000 },
    "cpuacct.usage_sys": { read: (cgroup) => usageOf(cgroup).systemMicros * 1000 },
    "cpuacct.stat": {
      read: (cgroup) =>
        keyed({
          user: Math.floor(usageOf(cgroup).userMicros / MICROS_PER_TICK),
          system: Math.floor(usageOf(cgroup).systemMicros / MICROS_PER_TICK),
        }),
    },
  },
};
