// What to write to each file: mostly sense, and often the nonsense that tells parsers apart.
import type { Random } from "./random.ts";

export interface Target {
  readonly random: Random;
  readonly disks: readonly string[];
  /** No process ever joins it, so it may get limits that would starve one. */
  readonly idle: boolean;
  /** Nor does it get children, whose kernel memory would be charged to it. */
  readonly barren: boolean;
}

type Values = (target: Target) => string;

const words = (text: string): string[] => text.split("|");
const JUNK = words(
  "\n| |x|1x|-|+|1 2|1.5|0x|08|max|-1|0|+1| 1|1 |1\n|1\n\n|010|0x1|-0|4294967297|18446744073709551616",
);
const MALFORMED = words("x|1x|1.5G|12KB|- 1|1 G|Max");

const oneOf =
  (sensible: string, odd: readonly string[] = JUNK): Values =>
  ({ random }) =>
    random.pick(random.chance(75) ? words(sensible) : odd);

const flag = oneOf("0|1|0|1|2");
const cpus = oneOf(
  "0-3|0-3|0-2|1-3|0-1|2-3|0|1|2|3|0,2|3,1|2,0,1|\n",
  words("3-1|4|0-4|x|0-|-1|0,,1|0 2|0-3:1/2|0-3:3/2|0-3:1/0|N|1-N|all|99999999999|0x1|01|0;1|,| 1 |"),
);
const mems = oneOf("0|0|0|\n", words("1|0-1|1023|1024|x|0,0|1-0"));

const bytes: Values = (target) =>
  target.barren
    ? oneOf("1|4095|4096|4097|12K|3m|1g|0x5000|020000|K|7E|8E|9223372036854775807|max|-1")(target)
    : oneOf("max|-1|256M|512M|1G|1073741825|2g|1T", MALFORMED)(target);
const anyBytes: Values = (target) => bytes({ ...target, barren: true });

const quota: Values = (target) =>
  target.idle
    ? oneOf("-1|999|1000|25000|100000|300000|17592186044415|17592186044416")(target)
    : oneOf("-1|-7|200000|400000|800000", MALFORMED)(target);
const period = oneOf("1000|50000|100000|250000|1000000|999|1000001");
const burst = oneOf("0|0|1000|25000|200000|900000");
const cpuMax: Values = (target) => {
  const first = target.random.chance(25)
    ? "max"
    : target.idle
      ? quota(target)
      : target.random.pick(words("200000|400000|-1|x"));
  return target.random.chance(30) ? first : `${first} ${period(target)}`;
};

const disk: Values = ({ random, disks }) => random.pick(random.chance(85) ? disks : words("60:60|7|7:|x|"));
const rate = oneOf("max|2|1000|1048576|5000000000", words("0|1|x||-1|10x|4294967295"));
const ioMax: Values = (target) => {
  const setting = (): string => `${oneOf("rbps|wbps|riops|wiops", ["iops", ""])(target)}=${rate(target)}`;
  return [disk(target), ...Array.from({ length: target.random.below(3) }, setting)].join(" ");
};
const throttle: Values = (target) => `${disk(target)} ${target.random.chance(25) ? "0" : rate(target)}`;

const deviceRule: Values = ({ random }) => {
  if (random.chance(20)) return random.pick(words("a|a|a *:* rwm|a 1:3 r"));
  if (random.chance(12))
    return random.pick(
      words("c|c 60|c 60:0|x 60:0 r|c 60:0 x|c  60:0 r|c 60:0 rwmx|c 60:0 rr|c 60:0 rx|c -1:0 r|c 4294967296:0 r|\n"),
    );
  const parts = ["c|c|b", " ", "60|60|61|*", ":", "0|1|*", " ", "r|w|m|rw|rwm|rwm|mr"];
  return parts.map((choices) => random.pick(words(choices))).join("");
};

const subtreeControl: Values = ({ random }) => {
  const token = (): string =>
    random.chance(6)
      ? random.pick(words("cpu|+|+nope|+devices|+cpuacct|+perf_event|-perf_event|+blkio|*cpu|+cpu\t+io|\n"))
      : random.pick(words("+|+|+|-")) + random.pick(words("cpu|cpuset|memory|io|pids|hugetlb|cpu|cpuset|pids|misc"));
  return random.chance(20)
    ? "+cpu +cpuset +memory +io +pids +hugetlb"
    : Array.from({ length: 1 + random.below(3) }, token).join(" ");
};

/** By file, with how often to pick it. */
export const WRITABLE: Readonly<Record<string, readonly [weight: number, values: Values]>> = {
  "cgroup.subtree_control": [14, subtreeControl],
  "cgroup.type": [1, oneOf("threaded|threaded|domain")],
  "cgroup.max.depth": [1, oneOf("max|max|0|1|2")],
  "cgroup.max.descendants": [1, oneOf("max|max|0|1|3")],
  "cgroup.freeze": [3, flag],
  "cgroup.kill": [1, flag],
  "cgroup.clone_children": [1, flag],
  notify_on_release: [1, flag],
  "freezer.state": [8, oneOf("FROZEN|THAWED|THAWED\n", words("FREEZING|frozen|1|\n"))],
  "cpu.weight": [2, oneOf("1|7|100|9999|10000|10001")],
  "cpu.max": [4, cpuMax],
  "cpu.max.burst": [1, burst],
  "cpu.cfs_burst_us": [1, burst],
  "cpu.idle": [1, (target) => (target.idle ? flag(target) : "0")],
  "cpu.shares": [2, oneOf("1|2|512|1024|262144|262145|18446744073709551615")],
  "cpu.cfs_quota_us": [6, quota],
  "cpu.cfs_period_us": [3, period],
  "cpuset.cpus": [10, cpus],
  "cpuset.mems": [4, mems],
  "cpuset.cpu_exclusive": [2, flag],
  "cpuset.mem_exclusive": [1, flag],
  "memory.max": [3, bytes],
  "memory.high": [1, bytes],
  "memory.low": [1, anyBytes],
  "memory.min": [1, bytes],
  "memory.swap.max": [1, anyBytes],
  "memory.oom.group": [1, flag],
  "memory.limit_in_bytes": [6, bytes],
  "memory.memsw.limit_in_bytes": [5, bytes],
  "memory.soft_limit_in_bytes": [1, anyBytes],
  "memory.swappiness": [1, oneOf("0|60|100|200|201")],
  "memory.oom_control": [1, flag],
  "memory.use_hierarchy": [1, flag],
  "pids.max": [4, oneOf("max|0|1|2|3|4194304|4194305")],
  "pids.current": [1, flag],
  "hugetlb.2MB.max": [1, anyBytes],
  "hugetlb.2MB.rsvd.max": [1, anyBytes],
  "hugetlb.2MB.limit_in_bytes": [3, anyBytes],
  "hugetlb.2MB.rsvd.limit_in_bytes": [1, anyBytes],
  "io.max": [4, ioMax],
  "io.weight": [1, (target) => oneOf(`1|50|default 200|10000|10001|default 0|${target.disks[0]} 50|60:60 50`)(target)],
  "blkio.throttle.read_bps_device": [2, throttle],
  "blkio.throttle.write_bps_device": [1, throttle],
  "blkio.throttle.read_iops_device": [1, throttle],
  "blkio.throttle.write_iops_device": [2, throttle],
  "devices.allow": [8, deviceRule],
  "devices.deny": [8, deviceRule],
};

/** Files whose text must be the same, besides the writable ones. */
export const READABLE = words(
  "cgroup.procs|cgroup.threads|tasks|cgroup.controllers|cgroup.events|cgroup.type|cpuset.cpus.effective|cpuset.mems.effective|cpuset.effective_cpus|cpuset.effective_mems|devices.list|freezer.self_freezing|freezer.parent_freezing|hugetlb.2MB.current|hugetlb.2MB.usage_in_bytes|pids.current",
);

/** Counters that the real kernel moves by itself. Each key of the fake's must be among the kernel's. */
export const COUNTERS = words(
  "cgroup.stat|cpu.stat|cpu.pressure|io.pressure|memory.pressure|io.stat|memory.current|memory.peak|memory.stat|memory.events|memory.events.local|memory.swap.current|pids.events|cpuacct.usage|cpuacct.stat|memory.usage_in_bytes|memory.max_usage_in_bytes|memory.memsw.usage_in_bytes|memory.failcnt|memory.memsw.failcnt|blkio.throttle.io_serviced_recursive",
);
