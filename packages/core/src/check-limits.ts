import { parseCpuSet } from "./cpu-set.ts";
import { checkDenials } from "./device-policy.ts";
import { deviceRuleProblem } from "./device-rules.ts";
import { InvalidInputError } from "./errors.ts";
import type { DeviceRule, IoDeviceLimits, Limits } from "./limits.ts";

type Check = (value: unknown, field: string) => void;

export const DEFAULT_PERIOD_MICROS = 100_000;
const SHORTEST_QUOTA_MICROS = 1000;
const MOST_CPUS = 8192;
const MOST_PIDS = 2 ** 22;
const LONGEST_LIST = 1000;

const rule =
  (accepts: (value: unknown) => boolean, expected: string): Check =>
  (value, field) => {
    if (!accepts(value)) throw new InvalidInputError(field, value, `expected ${expected}`);
  };

const isWhole = (value: unknown, least: number, most: number): boolean =>
  Number.isInteger(value) && (value as number) >= least && (value as number) <= most;

const whole = (least: number, most: number): Check =>
  rule((value) => isWhole(value, least, most), `a whole number from ${least} to ${most}`);

const limit = (least: number, most = Number.MAX_SAFE_INTEGER): Check =>
  rule((value) => value === "max" || isWhole(value, least, most), `"max" or a whole number from ${least} to ${most}`);

const idList: Check = (value, field) => void parseCpuSet(value as string, field);
const object = rule((value) => typeof value === "object" && value !== null && !Array.isArray(value), "an object");

/** An unknown key is refused: a misspelt limit would otherwise go unenforced in silence. */
const fields =
  (checks: Readonly<Record<string, Check>>): Check =>
  (value, field) => {
    object(value, field || "limits");
    for (const key in value as object) {
      const item = (value as Record<string, unknown>)[key];
      const path = field ? `${field}.${key}` : key;
      const check = Object.hasOwn(checks, key) ? checks[key] : undefined;
      if (!check) throw new InvalidInputError("limit", path, `expected one of ${Object.keys(checks).join(", ")}`);
      if (item !== undefined) check(item, path);
    }
  };

const list =
  (check: Check): Check =>
  (value, field) => {
    if (!Array.isArray(value) || value.length > LONGEST_LIST) {
      throw new InvalidInputError(field, value, `expected a list of at most ${LONGEST_LIST} items`);
    }
    for (const [index, item] of value.entries()) check(item, `${field}[${index}]`);
  };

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

const checkFields = fields({
  cpu: fields({
    weight,
    quota: rule(
      (value) => value === "max" || (typeof value === "number" && value > 0 && value <= MOST_CPUS),
      `"max" or a number of CPUs above 0 and up to ${MOST_CPUS}`,
    ),
    periodMicros: whole(1000, 1_000_000),
  }),
  cores: (value, field) => (typeof value === "string" ? idList : coreCount)(value, field),
  cpuset: fields({ cpus: idList, mems: idList }),
  memory: fields({
    maxBytes: bytes,
    highBytes: bytes,
    lowBytes: bytes,
    swapBytes: bytes,
    oomKillGroup: rule((value) => typeof value === "boolean", "true or false"),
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
  hugetlb: (value, field) => {
    object(value, field);
    for (const [size, item] of Object.entries(value as object)) {
      if (!/^\d+[KMG]B$/.test(size)) throw new InvalidInputError("huge page size", size, 'expected one such as "2MB"');
      if (item !== undefined) bytes(item, `${field}.${size}`);
    }
  },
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
  const { maxBytes, lowBytes } = limits.memory ?? {};
  if (typeof maxBytes === "number" && typeof lowBytes === "number" && lowBytes > maxBytes) {
    throw new InvalidInputError("memory.lowBytes", lowBytes, `it is above memory.maxBytes (${maxBytes})`);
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
