import { InvalidInputError } from "./errors.ts";
import { type Check, fields, flag, list, record, rule } from "./shape.ts";

type Numbers<Key extends string> = Readonly<Partial<Record<Key, number>>>;
type Disk = { readonly major: number; readonly minor: number };
type Throttle = `throttle${"Read" | "Write"}${"Bps" | "IOPS"}Device`;

/** `LinuxResources` of the OCI runtime specification. */
export interface OciResources {
  readonly cpu?: Numbers<"shares" | "quota" | "burst" | "period" | "realtimeRuntime" | "realtimePeriod" | "idle"> & {
    readonly cpus?: string;
    readonly mems?: string;
  };
  readonly memory?: Numbers<"limit" | "reservation" | "swap" | "kernel" | "kernelTCP" | "swappiness"> &
    Readonly<Partial<Record<"disableOOMKiller" | "useHierarchy" | "checkBeforeUpdate", boolean>>>;
  readonly pids?: Numbers<"limit">;
  readonly blockIO?: Numbers<"weight" | "leafWeight"> &
    Readonly<Partial<Record<Throttle, readonly (Disk & { readonly rate: number })[]>>> & {
      readonly weightDevice?: readonly (Disk & Numbers<"weight" | "leafWeight">)[];
    };
  readonly hugepageLimits?: readonly { readonly pageSize: string; readonly limit: number }[];
  readonly network?: Numbers<"classID"> & {
    readonly priorities?: readonly { readonly name: string; readonly priority: number }[];
  };
  readonly rdma?: Readonly<Record<string, Numbers<"hcaHandles" | "hcaObjects">>>;
  readonly devices?: readonly (Partial<Disk> & {
    readonly allow: boolean;
    readonly type?: string;
    readonly access?: string;
  })[];
  readonly unified?: Readonly<Record<string, string>>;
}

const number = rule((value) => Number.isInteger(value) && (value as number) >= -1, "a whole number from -1 up");
const text = rule((value) => typeof value === "string", "text");
const anyKey = (): void => {};
const numbers = (names: string): Record<string, Check> =>
  Object.fromEntries(names.split(" ").map((name) => [name, number]));
const throttle = list(fields(numbers("major minor rate")));

const checkFields = fields({
  cpu: fields({ ...numbers("shares quota burst period realtimeRuntime realtimePeriod idle"), cpus: text, mems: text }),
  memory: fields({
    ...numbers("limit reservation swap kernel kernelTCP swappiness"),
    disableOOMKiller: flag,
    useHierarchy: rule((value) => value === true, "true, as every group counts its children"),
    checkBeforeUpdate: rule((value) => value === false, "false; compare the limit with the group's stats() yourself"),
  }),
  pids: fields(numbers("limit")),
  blockIO: fields({
    ...numbers("weight leafWeight"),
    weightDevice: list(fields(numbers("major minor weight leafWeight"))),
    throttleReadBpsDevice: throttle,
    throttleWriteBpsDevice: throttle,
    throttleReadIOPSDevice: throttle,
    throttleWriteIOPSDevice: throttle,
  }),
  hugepageLimits: list(fields({ pageSize: text, limit: number })),
  network: fields({ classID: number, priorities: list(fields({ name: text, priority: number })) }),
  rdma: record(anyKey, fields(numbers("hcaHandles hcaObjects"))),
  devices: list(fields({ ...numbers("major minor"), allow: flag, type: text, access: text })),
  unified: record(anyKey, text),
});

export function checkOci(resources: OciResources): void {
  checkFields(resources, "resources");
  const { limit = 0, swap = 0 } = resources.memory ?? {};
  if (swap > 0 && swap <= Number.MAX_SAFE_INTEGER && !(limit > 0 && limit <= swap))
    throw new InvalidInputError("resources.memory.swap", swap, "it counts memory too, so it needs a limit no greater");
}
