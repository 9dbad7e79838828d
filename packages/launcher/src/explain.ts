import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { LaunchError } from "@cgwarden/core/launch";
import { errnoName, type SyscallName } from "@cgwarden/linux";
import type { Plan, Resolved } from "./plan.ts";
import type { Results } from "./request.ts";
import type { Step } from "./table.ts";

const NEEDS_ROOT = "this needs root";
const GONE = "it does not exist";
const NO_LANDLOCK = "this needs Landlock, of Linux 5.19 or later; a pid namespace of its own does without";
const CANNOT_FORK = {
  EAGAIN: "a limit on the number of processes has been reached",
  ENOMEM: "there is not enough memory, or the pid namespace has ended",
  EPERM: NEEDS_ROOT,
};

const HINTS: Partial<Record<SyscallName, Record<string, string>>> = {
  execve: {
    EACCES: "permission denied: it is not an executable file, or the user may not reach it",
    ENOEXEC: "it is not a program for this machine; a script needs #! as its first two bytes",
    ETXTBSY: "it is open for writing",
    E2BIG: "the arguments and the environment are too long",
    ENOMEM: "the memory limit is too low",
  },
  clone: CANNOT_FORK,
  clone3: {
    ...CANNOT_FORK,
    EACCES: "the cgroup is not delegated to this user, or this process is outside the delegated tree",
    EBUSY: "a cgroup that enables controllers for its children cannot hold processes",
    EBADF: "it is not a cgroup",
    ENODEV: "the cgroup has been removed",
  },
  write: { ENOSPC: "its cpuset has no CPUs or no memory nodes", ENODEV: "the cgroup has been removed" },
  openat: { ENOENT: GONE, EACCES: "permission denied" },
  chdir: { ENOENT: GONE, ENOTDIR: "it is not a directory", EACCES: "permission denied" },
  mount: { ENOENT: "a target inside another bind must exist there already", EPERM: NEEDS_ROOT },
  pivot_root: { EINVAL: "the host's root is an initramfs or a plain chroot" },
  landlock_create_ruleset: { ENOSYS: NO_LANDLOCK, ENOTSUP: NO_LANDLOCK, EOPNOTSUPP: NO_LANDLOCK, EINVAL: NO_LANDLOCK },
  capset: { EPERM: "this process lacks one of them itself" },
  setgroups: { EPERM: "only root can run a program as another user" },
  unshare: { EPERM: NEEDS_ROOT },
  setns: { EPERM: NEEDS_ROOT, EINVAL: "it is not a namespace of that kind" },
  prlimit64: { EPERM: "only root can raise a hard limit", EINVAL: "the soft limit is above the hard one" },
  prctl: { EPERM: NEEDS_ROOT },
};

/** The error for the step that failed, or `undefined` if none did. */
export function explainFailure(launch: Resolved, plan: Plan, results: Results): LaunchError | undefined {
  const lastExec = plan.execSteps.at(-1) as number;
  if (results.has(lastExec)) return explainSearch(launch, plan, results);
  for (const [index, result] of results) {
    if (result < 0 && !plan.execSteps.includes(index)) return stepError(plan, index, result);
  }
  return undefined;
}

/** As a shell does, prefers a file that was there but would not run to the places that had none. */
function explainSearch(launch: Resolved, plan: Plan, results: Results): LaunchError {
  for (const index of plan.execSteps) {
    const result = results.get(index) as number;
    const code = errnoName(-result);
    if (code === "ENOENT" || code === "ENOTDIR") continue;
    // A folder on the path that the user may not enter also gives EACCES.
    const program = launch.programs[plan.execSteps.indexOf(index)] as string;
    if (launch.programs.length === 1 || isOnHost(launch, program) !== false) return stepError(plan, index, result);
  }
  const [command = ""] = launch.argv;
  const present = launch.programs.find((program) => isOnHost(launch, program));
  const places = launch.programs.map((program) => program.slice(0, -command.length - 1)).join(":");
  let reason = command.includes("/") ? "no such file" : `not found in ${places}`;
  if (present !== undefined)
    reason = `the interpreter that ${present} names is missing; check its #! line, also for a CRLF ending`;
  return new LaunchError(`cannot run ${command}: ${reason} (ENOENT)`, { code: "ENOENT", syscall: "execve" });
}

/** `undefined` where the program sees other files than we do. */
function isOnHost({ options, cwd }: Resolved, program: string): boolean | undefined {
  return options.root || options.join ? undefined : existsSync(resolve(cwd, program));
}

function stepError(plan: Plan, index: number, result: number): LaunchError {
  const { call, purpose } = plan.table.steps[index] as Step;
  const code = errnoName(-result);
  const hint = HINTS[call]?.[code] ?? `${call} failed`;
  return new LaunchError(`cannot ${purpose}: ${hint} (${code})`, { code, syscall: call });
}
