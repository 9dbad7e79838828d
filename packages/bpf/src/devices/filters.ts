import { type BpfPort, type DeviceRule, KernelError } from "@cgwarden/core";
import { errnoOf } from "@cgwarden/core/util";
import { DeviceHook } from "../hook.ts";
import { LoadedProgram } from "../program.ts";
import { compileDeviceRules } from "./compile.ts";
import { decompileDeviceProgram } from "./decompile.ts";

/** The name marks a program as ours, across processes and releases. Its tag says which rules it holds. */
export const FILTER_NAME = "cgwarden_dev";
const MOST_CACHED = 32;
const PASSING_FAILURES = ["ENOMEM", "EMFILE", "ENFILE", "EAGAIN", "EINTR", "EBUSY", "EIO"];
const SET_ATTEMPTS = 3;

interface CachedFilter {
  readonly program: LoadedProgram;
  readonly rules: readonly DeviceRule[];
}

/** Keeps one filter of ours on each v2 cgroup, and never touches anyone else's. Equal rules share one program. */
export class DeviceFilters {
  readonly #bpf: BpfPort;
  /** The least recently used comes first. */
  readonly #cache = new Map<string, CachedFilter>();

  constructor(bpf: BpfPort) {
    this.#bpf = bpf;
  }

  /**
   * Why this process cannot set filters, or `undefined` if it can. It attaches nothing, and throws if a passing
   * failure, such as ENOMEM, keeps it from finding out.
   */
  unavailable(): string | undefined {
    try {
      // Opening by id, which a later update needs, asks for more privilege than loading.
      LoadedProgram.open(this.#bpf, this.#load([]).id)?.close();
      return undefined;
    } catch (error) {
      if (error instanceof KernelError && !PASSING_FAILURES.includes(error.code)) return error.message;
      throw error;
    }
  }

  /** Attaches the filter, or swaps ours for it atomically. Returns whether anything changed. */
  set(directory: string, rules: readonly DeviceRule[]): boolean {
    const wanted = this.#load(rules);
    const hook = new DeviceHook(this.#bpf, directory);
    for (let attempt = 1; ; attempt++) {
      try {
        return this.#withOurs(hook, (ours) => converge(hook, ours, wanted));
      } catch (error) {
        // Someone detached our program between the query and the swap.
        if (errnoOf(error) !== "ENOENT" || attempt === SET_ATTEMPTS) throw error;
      }
    }
  }

  /** Returns whether there was a filter of ours. */
  remove(directory: string): boolean {
    const hook = new DeviceHook(this.#bpf, directory);
    return this.#withOurs(hook, (ours) => ours.filter((program) => hook.detach(program)).length > 0);
  }

  /** How our filter on the cgroup compares with `rules`. */
  check(directory: string, rules: readonly DeviceRule[]): "same" | "different" | "missing" {
    const { tag } = this.#load(rules);
    return this.#withOurs(new DeviceHook(this.#bpf, directory), (ours) => {
      if (ours.length === 0) return "missing";
      return ours.every((program) => program.tag === tag) ? "same" : "different";
    });
  }

  /** The rules of our filter, or `undefined` if another process loaded it and the kernel hides its instructions. */
  read(directory: string): readonly DeviceRule[] | "unrestricted" | undefined {
    return this.#withOurs(new DeviceHook(this.#bpf, directory), (ours) => {
      const newest = ours.at(-1);
      if (!newest) return "unrestricted";
      const known = [...this.#cache.values()].findLast(({ program }) => program.tag === newest.tag);
      if (known) return known.rules;
      const code = newest.translated();
      return code && decompileDeviceProgram(code);
    });
  }

  /** Lets go of the cached programs. Attached ones stay in force. */
  close(): void {
    for (const { program } of this.#cache.values()) program.close();
    this.#cache.clear();
  }

  #load(rules: readonly DeviceRule[]): LoadedProgram {
    const key = JSON.stringify(rules);
    const filter = this.#cache.get(key) ?? {
      program: LoadedProgram.load(this.#bpf, compileDeviceRules(rules), FILTER_NAME),
      rules: Object.freeze(rules.map((rule) => Object.freeze({ ...rule }))),
    };
    this.#cache.delete(key);
    this.#cache.set(key, filter);
    for (const [oldestKey, oldest] of this.#cache) {
      if (this.#cache.size <= MOST_CACHED) break;
      this.#cache.delete(oldestKey);
      oldest.program.close();
    }
    return filter.program;
  }

  #withOurs<Result>(hook: DeviceHook, use: (ours: LoadedProgram[]) => Result): Result {
    const opened: LoadedProgram[] = [];
    try {
      const attached = hook.query().flatMap((id) => {
        for (const { program } of this.#cache.values()) if (program.id === id) return [program];
        const program = LoadedProgram.open(this.#bpf, id);
        if (program) opened.push(program);
        return program ?? [];
      });
      return use(attached.filter(({ name }) => name === FILTER_NAME));
    } finally {
      for (const program of opened) program.close();
    }
  }
}

/** There are several of ours only if a two-step replacement was interrupted. */
function converge(hook: DeviceHook, ours: readonly LoadedProgram[], wanted: LoadedProgram): boolean {
  const kept = ours.find(({ tag }) => tag === wanted.tag) ?? ours[0];
  if (!kept) hook.attach(wanted);
  else if (kept.tag !== wanted.tag) hook.replace(kept, wanted);
  for (const program of ours) if (program !== kept) hook.detach(program);
  return ours.length !== 1 || kept?.tag !== wanted.tag;
}
