import { parseCpuSet } from "./cpu-set.ts";
import { checkDenials } from "./device-policy.ts";
import { deviceRuleProblem } from "./device-rules.ts";
import { InvalidInputError } from "./errors.ts";
import type { DeviceRule, IoDeviceLimits, Limits } from "./limits.ts";
import { type Check, fields, flag, limit, list, record, rule, whole } from "./shape.ts";

export const DEFAULT_PERIOD_MICROS = 100_000;
const SHORTEST_QUOTA_MICROS = 1000;
const MOST_CPUS = 8192;
const MOST_PIDS = 2 ** 22;
const LONGEST_FILE_TEXT = 4096;

const idList: Check = (value, field) => void parseCpuSet(value as string, field);
const bytes = limit(0);
const weight = whole(1, 10_000);
const coreCount = whole(0, MOST_CPUS);
const major = whole(0, 2 ** 12 - 1);
const minor = whole(0, 2 ** 20 - 1);

// The kernel refuses an I/O rate below 2.
const ioFields = fields({
  major,
  minor,
  readBytesPerSecond: limit(2),
  writeBytesPerSecond: limit(2),
  readOpsPerSecond: limit(2, 2 ** 32 - 2),
  writeOpsPerSecond: limit(2, 2 ** 32 - 2),
});

const deviceRules = list((value, field) => {
  const problem = deviceRuleProblem(value as DeviceRule);
  if (problem) throw new InvalidInputError(field, value, problem);
});

const rdmaCount = limit(0, 2 ** 31 - 2);

const keyLike =
  (what: string, pattern: RegExp, example: string) =>
  (key: string): void => {
    if (!pattern.test(key)) throw new InvalidInputError(what, key, `expected one such as "${example}"`);
  };

/** Throws unless `name` is that of a file in a cgroup's own directory. */
export const checkFileName: (name: string) => void = keyLike(
  "control file",
  /^[a-z_]{1,32}(\.\w{1,64}){1,4}$/,
  "memory.stat",
);

/** These would move or stop processes, or change cores and devices behind the backend's back. */
const NOT_A_LIMIT = /^(cgroup\.(?!max\.)|cpuset\.|freezer\.|devices\.)|\.(pressure|reclaim|force_empty)$/;

function checkWritableFile(name: string): void {
  checkFileName(name);
  if (NOT_A_LIMIT.test(name))
    throw new InvalidInputError(
      "control file",
      name,
      "it is no plain limit; use the group's own field or method for it",
    );
}

const checkFields = fields({
  cpu: fields({
    weight,
    quota: rule(
      (value) => value === "max" || (typeof value === "number" && value > 0 && value <= MOST_CPUS),
      `"max" or a number of CPUs above 0 and up to ${MOST_CPUS}`,
    ),
    periodMicros: whole(1000, 1_000_000),
    burstMicros: whole(0, MOST_CPUS * 1_000_000),
    idle: flag,
  }),
  cores: (value, field) => (typeof value === "string" ? idList : coreCount)(value, field),
  numaNode: whole(0, 1023),
  cpuset: fields({ cpus: idList, mems: idList }),
  memory: fields({
    maxBytes: bytes,
    highBytes: bytes,
    lowBytes: bytes,
    minBytes: bytes,
    swapBytes: bytes,
    oomKillGroup: flag,
  }),
  pids: fields({ max: limit(0, MOST_PIDS) }),
  io: fields({
    weight,
    devices: list((value, field) => {
      ioFields(value, field);
      major((value as IoDeviceLimits).major, `${field}.major`);
      minor((value as IoDeviceLimits).minor, `${field}.minor`);
    }),
  }),
  hugetlb: record(keyLike("huge page size", /^\d+[KMG]B$/, "2MB"), bytes),
  rdma: record(keyLike("RDMA device", /^[\w.-]{1,63}$/, "mlx5_0"), fields({ handles: rdmaCount, objects: rdmaCount })),
  misc: record(keyLike("misc resource", /^\w{1,63}$/, "sev"), limit(0)),
  files: record(
    checkWritableFile,
    rule(
      (value) =>
        typeof value === "string" && value.length <= LONGEST_FILE_TEXT && /^[^\0]*$/.test(value) && value.trim() !== "",
      `text of at most ${LONGEST_FILE_TEXT} characters`,
    ),
  ),
  devices: (value, field) => {
    if (value === "unrestricted") return;
    deviceRules(value, field);
    checkDenials(value as DeviceRule[]);
  },
});

/** Throws `InvalidInputError` for limits that no host would take. */
export function checkLimits(limits: Limits): void {
  checkFields(limits, "");
  if (reservesCores(limits) && limits.cpuset?.cpus?.trim()) {
    throw new InvalidInputError("cpuset.cpus", limits.cpuset.cpus, "a group with cores runs on exactly those");
  }
  if (limits.numaNode !== undefined && (!reservesCores(limits) || limits.cpuset?.mems !== undefined)) {
    throw new InvalidInputError("numaNode", limits.numaNode, "give it with cores, and without cpuset.mems");
  }
  const maxBytes = limits.memory?.maxBytes;
  for (const key of typeof maxBytes === "number" ? (["lowBytes", "minBytes"] as const) : []) {
    const floor = limits.memory?.[key];
    if (typeof floor === "number" && floor > (maxBytes as number))
      throw new InvalidInputError(`memory.${key}`, floor, `it is above memory.maxBytes (${maxBytes})`);
  }
  if (limits.cpu?.idle && limits.cpu.weight !== undefined) {
    throw new InvalidInputError("cpu.weight", limits.cpu.weight, "an idle group has no weight");
  }
}

export function reservesCores({ cores }: Limits): boolean {
  return typeof cores === "string" ? cores.trim() !== "" : (cores ?? 0) > 0;
}

export function quotaMicros(cpus: number, periodMicros: number): number {
  const micros = Math.round(cpus * periodMicros);
  if (micros >= SHORTEST_QUOTA_MICROS) return micros;
  throw new InvalidInputError(
    "cpu.quota",
    cpus,
    `with a period of ${periodMicros} µs it is below the kernel's least slice of 1 ms; raise it or cpu.periodMicros`,
  );
}
