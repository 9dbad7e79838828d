import type { BpfPort } from "@cgwarden/core";
import { errnoOf } from "@cgwarden/core/util";
import { ALLOW_MULTI, ATTACH, COMMAND, DEVICE_HOOK, QUERY, QUERY_EFFECTIVE, REPLACE, Struct } from "./attributes.ts";
import { type Hints, kernelFailure, withHints } from "./kernel-call.ts";
import type { LoadedProgram } from "./program.ts";

/** The kernel's limit for one cgroup. With its ancestors' programs there can be more. */
const MOST_PROGRAMS = 64;
const ATTACH_HINTS: Hints = {
  EPERM: "it needs root, and no program on this cgroup or above it that was attached without BPF_F_ALLOW_MULTI",
  E2BIG: `the cgroup has ${MOST_PROGRAMS} device programs, the most allowed; see "bpftool cgroup show"`,
  ENOENT: "the program to replace is not attached, or the cgroup is gone",
  EINVAL: "the program may be attached already",
};
const QUERY_HINTS: Hints = {
  EPERM: "device filters need root or CAP_NET_ADMIN",
  EBADF: "it is not a directory of cgroup v2",
  EINVAL: "device filters need Linux 4.15 and CONFIG_CGROUP_BPF",
  ENOSYS: "this kernel or its seccomp profile has no bpf()",
};

/**
 * The place on a v2 cgroup where device programs attach. An access must be allowed by every program there and above.
 * Attachments outlive this process and end with the cgroup; a BPF link would fail open when its owner died.
 */
export class DeviceHook {
  readonly directory: string;
  readonly #bpf: BpfPort;

  constructor(bpf: BpfPort, directory: string) {
    this.#bpf = bpf;
    this.directory = directory;
  }

  /** The ids of the attached programs; with `inherited`, also of the ancestors' that apply here. */
  query({ inherited = false }: { readonly inherited?: boolean } = {}): number[] {
    return this.#withCgroup("list the device programs of", QUERY_HINTS, (cgroup) => {
      for (let ids = new Uint32Array(MOST_PROGRAMS); ; ids = new Uint32Array(ids.length * 4)) {
        const attributes = new Struct([
          [QUERY.cgroup, cgroup],
          [QUERY.type, DEVICE_HOOK],
          [QUERY.flags, inherited ? QUERY_EFFECTIVE : 0],
          [QUERY.ids, new Uint8Array(ids.buffer)],
          [QUERY.count, ids.length],
        ]);
        try {
          this.#bpf.call(COMMAND.query, attributes.bytes, attributes.pointers);
          return [...ids.subarray(0, attributes.word(QUERY.count))];
        } catch (error) {
          if (errnoOf(error) !== "ENOSPC" || attributes.word(QUERY.count) <= ids.length) throw error;
        }
      }
    });
  }

  attach(program: LoadedProgram): void {
    this.#attach("attach a device program to", program, ALLOW_MULTI);
  }

  /** At no moment is an access denied that both programs allow, or allowed that both deny. */
  replace(old: LoadedProgram, program: LoadedProgram): void {
    try {
      this.#attach("replace the device program of", program, ALLOW_MULTI | REPLACE, old);
    } catch (error) {
      if (errnoOf(error) !== "EINVAL") throw error;
      // Before Linux 5.6 there is no BPF_F_REPLACE. In between, the two programs must both agree.
      this.attach(program);
      this.detach(old);
    }
  }

  /** Returns whether the program was attached. */
  detach(program: LoadedProgram): boolean {
    return this.#withCgroup("detach a device program from", QUERY_HINTS, (cgroup) => {
      try {
        this.#bpf.call(COMMAND.detach, attachment(cgroup, program, 0).bytes);
        return true;
      } catch (error) {
        if (errnoOf(error) === "ENOENT") return false;
        throw error;
      }
    });
  }

  #attach(operation: string, program: LoadedProgram, flags: number, old?: LoadedProgram): void {
    this.#withCgroup(operation, ATTACH_HINTS, (cgroup) =>
      this.#bpf.call(COMMAND.attach, attachment(cgroup, program, flags, old).bytes),
    );
  }

  #withCgroup<Result>(operation: string, hints: Hints, use: (cgroup: number) => Result): Result {
    const cgroup = withHints("open", this.directory, { ENOENT: "the cgroup is gone" }, () =>
      this.#bpf.openDirectory(this.directory),
    );
    try {
      return use(cgroup);
    } catch (error) {
      throw kernelFailure(operation, this.directory, error, hints);
    } finally {
      this.#bpf.close(cgroup);
    }
  }
}

function attachment(cgroup: number, program: LoadedProgram, flags: number, old?: LoadedProgram): Struct {
  return new Struct([
    [ATTACH.cgroup, cgroup],
    [ATTACH.program, program.descriptor],
    [ATTACH.type, DEVICE_HOOK],
    [ATTACH.flags, flags],
    [ATTACH.replaced, old?.descriptor ?? 0],
  ]);
}
