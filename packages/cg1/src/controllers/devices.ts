import { type DeviceRule, parseDeviceRule } from "@cgwarden/core";
import { type DevicePolicy, lettersOf, resolveDevicePolicy } from "@cgwarden/core/util";
import {
  type Cgroupfs,
  type DeviceControl,
  type Devices,
  describeDevices,
  type Lifecycle,
  type Location,
} from "@cgwarden/engine";

export interface DeviceWrite {
  readonly file: "devices.allow" | "devices.deny";
  readonly rule: string;
}

/** The exceptions of `a`, less the access that `b` has for the same numbers. */
function beyond(a: DevicePolicy, b: DevicePolicy): string[] {
  return [...a.exceptions].flatMap(([key, { access }]) => {
    const extra = lettersOf((letter) => access.includes(letter) && !b.exceptions.get(key)?.access.includes(letter));
    return extra ? `${key} ${extra}` : [];
  });
}

/** Only the difference, allowances first: what both policies allow is never denied in between. */
function planDevices(from: DevicePolicy, to: DevicePolicy): DeviceWrite[] {
  const allow = (rule: string): DeviceWrite => ({ file: "devices.allow", rule });
  const deny = (rule: string): DeviceWrite => ({ file: "devices.deny", rule });
  if (from.allowByDefault !== to.allowByDefault) {
    const reset = to.allowByDefault ? allow("a") : deny("a");
    return [reset, ...planDevices({ allowByDefault: to.allowByDefault, exceptions: new Map() }, to)];
  }
  const [allowed, denied] = to.allowByDefault
    ? [beyond(from, to), beyond(to, from)]
    : [beyond(to, from), beyond(from, to)];
  return [...allowed.map(allow), ...denied.map(deny)];
}

export class DeviceFiles implements DeviceControl {
  readonly #fs: Cgroupfs;
  readonly #lifecycle: Lifecycle & { readonly canFreeze: boolean };
  readonly #directoryOf: (location: Location) => string | undefined;

  constructor(
    fs: Cgroupfs,
    lifecycle: Lifecycle & { readonly canFreeze: boolean },
    directoryOf: (location: Location) => string | undefined,
  ) {
    this.#fs = fs;
    this.#lifecycle = lifecycle;
    this.#directoryOf = directoryOf;
  }

  async set(location: Location, wanted: Devices, known: Devices | undefined): Promise<void> {
    const directory = this.#directoryOf(location);
    if (directory === undefined) return;
    const target = resolveDevicePolicy(wanted);
    const found = resolveDevicePolicy(this.#list(directory));
    const last = known && resolveDevicePolicy(known);
    // The kernel does not list the denials of a group that allows by default. Unless we wrote them, start afresh.
    const isHidden = found.allowByDefault && target.allowByDefault;
    const writes = !isHidden
      ? planDevices(found, target)
      : last?.allowByDefault
        ? planDevices(last, target)
        : planDevices({ allowByDefault: false, exceptions: new Map() }, target);

    // Writing "a" drops every rule at once. Frozen, no process sees the gap before the others are back.
    const lifecycle = this.#lifecycle;
    const hasGap = writes.length > 1 && writes[0]?.rule === "a";
    const pauses = hasGap && lifecycle.canFreeze && lifecycle.isPopulated(location) && !lifecycle.isFrozen(location);
    if (pauses) await lifecycle.freeze(location);
    try {
      this.#write(directory, writes);
    } catch (error) {
      // Back out of the gap. Should that fail too, the group stays frozen rather than run without its devices.
      if (hasGap) this.#write(directory, planDevices(resolveDevicePolicy(this.#list(directory)), found));
      if (pauses) lifecycle.thaw(location);
      throw error;
    }
    if (pauses) lifecycle.thaw(location);
  }

  #write(directory: string, writes: readonly DeviceWrite[]): void {
    for (const { file, rule } of writes) this.#fs.write(`${directory}/${file}`, rule);
  }

  difference(location: Location, wanted: Devices, known: Devices | undefined): string | undefined {
    const directory = this.#directoryOf(location);
    if (directory === undefined) return undefined;
    const rules = this.#list(directory);
    const found = resolveDevicePolicy(rules);
    const target = resolveDevicePolicy(wanted);
    const last = known && resolveDevicePolicy(known);
    const inForce = found.allowByDefault && last?.allowByDefault ? last : found;
    return planDevices(inForce, target).length === 0 ? undefined : describeDevices(rules);
  }

  read(location: Location): Devices | undefined {
    const directory = this.#directoryOf(location);
    return directory === undefined ? undefined : this.#list(directory);
  }

  #list(directory: string): readonly DeviceRule[] | "unrestricted" {
    const listing = this.#fs.read(`${directory}/devices.list`);
    return listing.startsWith("a") ? "unrestricted" : listing.split("\n").filter(Boolean).map(parseDeviceRule);
  }

  close(): void {}
}
