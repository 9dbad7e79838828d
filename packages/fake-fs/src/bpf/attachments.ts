import { type Cgroup, defineState } from "../cgroup.ts";
import { fail } from "../errno.ts";

export interface Program {
  readonly id: number;
  readonly name: string;
  readonly code: Uint8Array;
}

const ALLOW_OVERRIDE = 1;
const ALLOW_MULTI = 2;
export const REPLACE = 4;
const MOST_PROGRAMS = 64;

export const attachedTo = defineState("bpf", () => ({ flags: 0, programs: [] as Program[] }));

export function attach(cgroup: Cgroup, program: Program, flags: number, replaced: Program | undefined): void {
  const multi = (flags & ALLOW_MULTI) !== 0;
  if (multi ? flags & ALLOW_OVERRIDE : flags & REPLACE) fail("EINVAL");
  const above = cgroup.parent
    ?.lineage()
    .map(attachedTo)
    .find(({ programs }) => programs.length > 0);
  if (above?.flags === 0) fail("EPERM");
  const hook = attachedTo(cgroup);
  if (hook.programs.length > 0 && hook.flags !== (flags & ~REPLACE)) fail("EPERM");
  if (hook.programs.length >= MOST_PROGRAMS) fail("E2BIG");
  if (multi && program !== replaced && hook.programs.includes(program)) fail("EINVAL");
  if (replaced && !hook.programs.includes(replaced)) fail("ENOENT");
  hook.flags = flags & ~REPLACE;
  if (replaced) hook.programs[hook.programs.indexOf(replaced)] = program;
  else hook.programs = multi ? [...hook.programs, program] : [program];
}

/** Without the multi flag there is one program, and it goes whichever is named. */
export function detach(cgroup: Cgroup, program: Program | undefined): void {
  const hook = attachedTo(cgroup);
  if (hook.programs.length === 0) fail("ENOENT");
  const index = hook.flags & ALLOW_MULTI ? hook.programs.indexOf(program ?? fail("EINVAL")) : 0;
  if (index < 0) fail("ENOENT");
  hook.programs.splice(index, 1);
  if (hook.programs.length === 0) hook.flags = 0;
}

/** The programs that must all allow an access. */
export function effectivePrograms(cgroup: Cgroup): Program[] {
  const effective: Program[] = [];
  for (const { flags, programs } of cgroup.lineage().map(attachedTo)) {
    if (effective.length === 0 || flags & ALLOW_MULTI) effective.push(...programs);
  }
  return effective;
}
