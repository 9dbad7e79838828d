import { InvalidInputError, type PressureTrigger, type Release, UnsupportedLimitError } from "@cgwarden/core";
import { errnoOf } from "@cgwarden/core/util";
import { kernelError } from "../kernel/cgroupfs.ts";
import type { Dialect } from "../tree/dialect.ts";
import type { Location } from "../tree/layout.ts";

function check({ resource, kind = "some", stallMs, windowMs, ...unknown }: PressureTrigger): void {
  const demand = (holds: boolean, field: string, value: unknown, expected: string): void => {
    if (!holds) throw new InvalidInputError(field, value, `expected ${expected}`);
  };
  for (const key in unknown) demand(false, "trigger field", key, "one of resource, kind, stallMs, windowMs");
  demand(["cpu", "memory", "io"].includes(resource), "resource", resource, "cpu, memory or io");
  demand(kind === "some" || kind === "full", "kind", kind, "some or full");
  demand(windowMs >= 500 && windowMs <= 10_000, "windowMs", windowMs, "from 500 to 10000");
  demand(stallMs >= 0.001 && stallMs <= windowMs, "stallMs", stallMs, "more than 0, and at most windowMs");
}

export function watchPressure(
  dialect: Dialect,
  location: Location,
  trigger: PressureTrigger,
  listener: () => void,
): Release {
  check(trigger);
  const { fs, layout } = dialect;
  const { resource, kind = "some", stallMs, windowMs } = trigger;
  const refusal = (reason: string): Error => new UnsupportedLimitError([{ limit: "onPressure", reason }]);
  const noPressure = "this kernel does not measure pressure; boot with psi=1";
  const path = `${dialect.path(location)}/${resource}.pressure`;
  if (layout.version === 1) throw refusal("cgroup v1 does not measure pressure; it needs v2");
  if (!fs.ports.events.watchPressure) throw refusal("the kernel's ports have no watchPressure");
  if (!fs.exists(path) && fs.exists(dialect.path(location))) throw refusal(noPressure);
  try {
    return fs.ports.events.watchPressure(
      path,
      `${kind} ${Math.round(stallMs * 1000)} ${Math.round(windowMs * 1000)}`,
      listener,
    );
  } catch (error) {
    throw /^E(OP)?NOTSUP/.test(errnoOf(error) ?? "") ? refusal(noPressure) : kernelError("watch", path, error);
  }
}
