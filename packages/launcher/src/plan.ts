import { constants } from "node:os";
import { resolve } from "node:path";
import type { Membership } from "@cgwarden/core";
import type { LaunchOptions, UserIds } from "@cgwarden/core/launch";
import {
  AT_FDCWD,
  CLONE_INTO_CGROUP,
  CLONE_NEWPID,
  CLONE_PARENT,
  O_APPEND,
  O_CLOEXEC,
  O_RDONLY,
  O_WRONLY,
} from "./constants.ts";
import { cloneArguments } from "./features.ts";
import { becomeInit } from "./init.ts";
import { enterNamespaces, joinNamespace } from "./namespaces.ts";
import { dropPrivileges } from "./privileges.ts";
import { setRlimits } from "./rlimits.ts";
import type { Filter } from "./seccomp/filter.ts";
import { DESCRIPTOR, QUIT, SERVE_NEXT } from "./spawner-image.ts";
import { RECORD, RECORD_BYTES } from "./stub.ts";
import { NEXT, Table } from "./table.ts";

/** A launch with its defaults filled in and its user looked up. */
export interface Resolved {
  readonly argv: readonly string[];
  /** The paths to try, in order. */
  readonly programs: readonly string[];
  readonly env: readonly string[];
  readonly cwd: string;
  readonly user: UserIds | undefined;
  readonly hasTerminal: boolean;
  readonly filter?: Filter | undefined;
  readonly options: LaunchOptions;
}

export interface Plan {
  readonly table: Table;
  /** The step whose result is the pid. */
  readonly cloneStep: number;
  /** The last step before the first `execve`. It is reported, to tell a started program from a child that was killed. */
  readonly readyStep: number;
  /** With an init, which keeps the status pipe open: the step that says the program has started or failed. */
  readonly startedStep: number | undefined;
  /** One for each of `programs`. */
  readonly execSteps: readonly number[];
}

const SECCOMP_SET_MODE_FILTER = 1;
const TIOCSCTTY = 0x540e;
const FIONBIO = 0x5421;
const FALSE = new Uint8Array(4);
const { scratch } = DESCRIPTOR;
/** The table has been loaded by then, so its number is free. */
const RECEIPT = DESCRIPTOR.table;

/** The system calls of one launch: first the spawner's, then, from the label `child`, those of its clone. */
export function planLaunch(launch: Resolved, cloneIntoCgroup: boolean): Plan {
  const { options, filter } = launch;
  const membership = options.cgroup?.membership;
  const birthplace = cloneIntoCgroup && membership?.version === 2 ? membership.directory : undefined;
  const table = new Table();
  const cloneStep = clone(table, options, birthplace);

  table.label("child");
  table.onError = "failed";
  if (birthplace !== undefined) table.attempt("close", [scratch]);
  else if (membership !== undefined) joinCgroup(table, membership);
  if (options.oomScoreAdj) writeFile(table, "set the OOM score", "/proc/self/oom_score_adj", `${options.oomScoreAdj}`);
  for (let index = 0; index < 3; index++) {
    table.add("set up stdio", "dup3", [DESCRIPTOR.stdin + index, index, 0]);
    // Node makes its own streams non-blocking, which few programs expect.
    table.attempt("ioctl", [index, FIONBIO, FALSE]);
  }
  if (options.receipt) openReceipt(table, options.receipt.path);
  enterNamespaces(table, options);
  table.add(`enter the working directory ${launch.cwd}`, "chdir", [launch.cwd]);
  setRlimits(table, options.rlimits);
  dropPrivileges(table, launch.user, options);
  const startedStep = options.init ? becomeInit(table) : undefined;
  table.add("start a session", "setsid", []);
  if (launch.hasTerminal) table.add("take the terminal", "ioctl", [0, TIOCSCTTY, 0]);
  if (filter) table.add("filter system calls", "seccomp", [SECCOMP_SET_MODE_FILTER, 0, filter.program]);

  const pass = filter ? [0, 0, filter.pass] : [];
  const readyStep = table.steps.length - 1;
  report(table, pass);
  // After the report, which kills the child if the launching process is gone. A full disk does not stop the start.
  if (options.receipt)
    table.attempt("write", [RECEIPT, options.receipt.text, Buffer.byteLength(options.receipt.text), ...pass]);
  const execSteps = launch.programs.map((program) => {
    const step = table.add(`run ${program}`, "execve", [program, launch.argv, launch.env, ...pass], { onError: NEXT });
    report(table, pass);
    return step;
  });
  table.attempt("exit_group", [127, 0, 0, ...pass]);
  table.label("failed");
  report(table);
  table.attempt("exit_group", [127]);
  return { table, cloneStep, readyStep, startedStep, execSteps };
}

function clone(table: Table, { namespaces, join }: LaunchOptions, birthplace: string | undefined): number {
  const flags = CLONE_PARENT + (namespaces?.includes("pid") ? CLONE_NEWPID : 0);
  const joinsPids = join?.namespaces.includes("pid") ? join.pid : undefined;
  table.onError = "answer";
  // Joining a pid namespace takes effect on children only.
  if (joinsPids !== undefined) joinNamespace(table, joinsPids, "pid");
  let step: number;
  if (birthplace === undefined) {
    step = table.add("create a process", "clone", [flags + constants.signals.SIGCHLD], { onZero: "child" });
  } else {
    table.add(`join the cgroup ${birthplace}`, "openat", [AT_FDCWD, birthplace, O_RDONLY | O_CLOEXEC]);
    const args = cloneArguments(flags + CLONE_INTO_CGROUP, scratch);
    step = table.add(`create a process in the cgroup ${birthplace}`, "clone3", [args, args.length], {
      onZero: "child",
    });
  }
  table.label("answer");
  report(table);
  if (joinsPids !== undefined) {
    table.attempt("close", [scratch]);
    table.onError = QUIT;
    joinNamespace(table, "self", "pid");
  }
  table.attempt("close", [scratch], SERVE_NEXT);
  return step;
}

function joinCgroup(table: Table, membership: Membership): void {
  // The child has one thread, and moving that alone through `tasks` spares v1 a global lock that can take 40 ms.
  const [directories, file] =
    membership.version === 2 ? [[membership.directory], "cgroup.procs"] : [membership.directories, "tasks"];
  for (const directory of directories) writeFile(table, `join the cgroup ${directory}`, `${directory}/${file}`, "0");
}

function openReceipt(table: Table, path: string): void {
  table.add(`open the receipt ${path}`, "openat", [AT_FDCWD, resolve(path), O_WRONLY | O_APPEND | O_CLOEXEC]);
  table.add(`open the receipt ${path}`, "dup3", [scratch, RECEIPT, O_CLOEXEC]);
  table.attempt("close", [scratch]);
}

function writeFile(table: Table, purpose: string, path: string, text: string): void {
  table.add(purpose, "openat", [AT_FDCWD, path, O_WRONLY | O_CLOEXEC]);
  table.add(purpose, "write", [scratch, text, text.length]);
  table.attempt("close", [scratch]);
}

/** Sends the previous step's result to the launching process. */
function report(table: Table, pass: readonly number[] = []): void {
  table.attempt("write", [DESCRIPTOR.status, RECORD, RECORD_BYTES, ...pass]);
}
