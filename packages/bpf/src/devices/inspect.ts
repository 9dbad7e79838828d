import type { BpfPort, DeviceRule } from "@cgwarden/core";
import { DeviceHook } from "../hook.ts";
import { LoadedProgram } from "../program.ts";
import { decompileDeviceProgram } from "./decompile.ts";
import { FILTER_NAME } from "./filters.ts";

export interface AttachedProgram {
  readonly id: number;
  readonly name: string;
  readonly tag: string;
  /** Whether `DeviceFilters` attached it. */
  readonly ours: boolean;
  /** Whether it is attached to an ancestor, not to the cgroup itself. */
  readonly inherited: boolean;
  /** Absent where the kernel hides it. */
  readonly code: Uint8Array | undefined;
  /** As `decompileDeviceProgram` gives them. They are worked out on first use. */
  readonly rules: readonly DeviceRule[] | undefined;
}

/** Every device program that applies to a v2 cgroup, whoever attached it. It changes nothing. */
export function listDevicePrograms(bpf: BpfPort, directory: string): AttachedProgram[] {
  const hook = new DeviceHook(bpf, directory);
  const own = hook.query();
  return [...new Set([...own, ...hook.query({ inherited: true })])].flatMap((id) => {
    const program = LoadedProgram.open(bpf, id);
    if (!program) return [];
    try {
      return [describe(program, !own.includes(id))];
    } finally {
      program.close();
    }
  });
}

function describe(program: LoadedProgram, inherited: boolean): AttachedProgram {
  const { id, name, tag } = program;
  const code = program.translated();
  let decoded: Pick<AttachedProgram, "rules"> | undefined;
  return {
    id,
    name,
    tag,
    ours: name === FILTER_NAME,
    inherited,
    code,
    get rules() {
      decoded ??= { rules: code && decompileDeviceProgram(code) };
      return decoded.rules;
    },
  };
}
