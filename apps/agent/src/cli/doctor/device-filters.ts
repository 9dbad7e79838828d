import {
  type AttachedProgram,
  compileDeviceRules,
  listDevicePrograms,
  ProgramFaultError,
  runDeviceProgram,
} from "@cgwarden/bpf";
import { type BpfPort, DEFAULT_DEVICE_RULES, type DeviceRule, formatDeviceRule, parseDeviceRule } from "@cgwarden/core";
import { errnoOf } from "@cgwarden/core/util";
import { messageOf } from "../../model/errors.ts";
import type { Reader } from "./reader.ts";

/** One of the filters that must all allow a task's access to a device. */
export interface DeviceFilter extends Meaning {
  /** Absent for v1's `devices.list`. */
  readonly program?: Pick<AttachedProgram, "id" | "name" | "tag" | "ours" | "inherited">;
}

interface Meaning {
  readonly summary: string;
  /** `null` if it could not be decoded. */
  readonly rules: readonly string[] | null;
  /** The devices that programs take for granted and that this filter keeps from being read. */
  readonly denies: readonly string[];
}

const ESSENTIAL_DEVICES = [
  { path: "/dev/null", major: 1, minor: 3 },
  { path: "/dev/zero", major: 1, minor: 5 },
  { path: "/dev/urandom", major: 1, minor: 9 },
  { path: "/dev/ptmx", major: 5, minor: 2 },
] as const;
const DEFAULT_RULES = DEFAULT_DEVICE_RULES.map(formatDeviceRule);
const ALLOW_ALL = "a *:* rwm";

/** Many tasks have the same filter, so each is decoded once. */
export class DeviceFilterReader {
  readonly #reader: Reader;
  readonly #bpf: BpfPort;
  readonly #meanings = new Map<string, Meaning>();

  constructor(reader: Reader, bpf: BpfPort) {
    this.#reader = reader;
    this.#bpf = bpf;
  }

  /** Returns `null` if this process may not look. */
  read(version: 1 | 2, directory: string): DeviceFilter[] | null {
    try {
      return version === 2 ? this.#readPrograms(directory) : this.#readList(directory);
    } catch (error) {
      if (errnoOf(error) === "ENOENT") return [];
      const reason = errnoOf(error) === "EPERM" ? "listing them needs root" : messageOf(error);
      this.#reader.notChecked.add(`device filters: ${reason}`);
      return null;
    }
  }

  #readPrograms(directory: string): DeviceFilter[] {
    return listDevicePrograms(this.#bpf, directory).map((attached) => {
      const { id, name, tag, ours, inherited, code } = attached;
      if (!code) this.#reader.notChecked.add("device programs: kernel.kptr_restrict hides their instructions");
      return { program: { id, name, tag, ours, inherited }, ...this.#once(tag, () => interpret(attached.rules, code)) };
    });
  }

  #readList(directory: string): DeviceFilter[] | null {
    const list = this.#reader.text(`${directory}/devices.list`);
    if (list === undefined) return null;
    // Where the default is to allow, v1 lists that alone and keeps the exceptions to itself.
    if (list === ALLOW_ALL) return [];
    const meaning = this.#once(list, () => {
      const rules = list.split("\n").filter(Boolean).map(parseDeviceRule);
      return interpret(rules, compileDeviceRules(rules));
    });
    return [meaning];
  }

  #once(key: string, work: () => Meaning): Meaning {
    const meaning = this.#meanings.get(key) ?? work();
    this.#meanings.set(key, meaning);
    return meaning;
  }
}

function interpret(decoded: readonly DeviceRule[] | undefined, code: Uint8Array | undefined): Meaning {
  const rules = decoded?.map(formatDeviceRule) ?? null;
  return { summary: summarise(rules), rules, denies: code ? deniedEssentials(code) : [] };
}

function deniedEssentials(code: Uint8Array): string[] {
  try {
    const denied = ESSENTIAL_DEVICES.filter((device) => !runDeviceProgram(code, { ...device, type: "c", access: "r" }));
    return denied.map(({ path }) => path);
  } catch (error) {
    if (error instanceof ProgramFaultError) return [];
    throw error;
  }
}

function summarise(rules: readonly string[] | null): string {
  if (rules === null) return "cannot be put as rules";
  if (rules.length === 0) return "denies every device";
  if (rules[0] === ALLOW_ALL) {
    const denials = rules.slice(1).map((rule) => rule.replace("deny ", ""));
    return `allows every device${denials.length > 0 ? ` but ${denials.join(", ")}` : ""}`;
  }
  if (!DEFAULT_RULES.every((rule) => rules.includes(rule))) return `allows only ${rules.join(", ")}`;
  const added = rules.filter((rule) => !DEFAULT_RULES.includes(rule));
  return `allows the default devices${added.length > 0 ? ` and ${added.join(", ")}` : ""}`;
}
