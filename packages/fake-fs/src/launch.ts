import { constants } from "node:os";
import { posix } from "node:path";
import { PassThrough, type Readable, type Writable } from "node:stream";
import {
  type Child,
  checkLaunchOptions,
  endOnCue,
  type Launch,
  LaunchError,
  type LaunchOptions,
} from "@cgwarden/core/launch";
import { errnoOf } from "@cgwarden/core/util";
import type { FakeKernel, FakeProcess } from "./types.ts";

/** What a stand-in for a program is given. */
export interface FakeRun {
  readonly argv: readonly string[];
  /** As they were given: the fake makes no namespace, root or filter, so look at them here. */
  readonly options: LaunchOptions;
  /** Allocates, forks and uses CPU in the launch's cgroup. */
  readonly process: FakeProcess;
  readonly stdin: Readable;
  readonly stdout: Writable;
  readonly stderr: Writable;
}

/** Returns its exit code, or nothing for 0. One that is to run until it is killed returns `process.exited`. */
export type FakeProgram = (run: FakeRun) => unknown;

const NOBODY = 65534;

/** A `launch` like that of `@cgwarden/launcher`, whose programs are functions, by command or by its base name. */
export function createFakeLaunch(kernel: FakeKernel, programs: Readonly<Record<string, FakeProgram>>): Launch {
  return async (argv, options = {}) => {
    checkLaunchOptions(options);
    const [command = ""] = argv;
    const name = [command, posix.basename(command)].find((it) => Object.hasOwn(programs, it));
    if (name === undefined)
      throw new LaunchError(`cannot run ${command}: no such file (ENOENT)`, { code: "ENOENT", syscall: "execve" });
    const { stdio } = options;
    if (typeof stdio === "object" && "rows" in stdio)
      throw new LaunchError("the fake launch has no terminals", { code: "ENOSYS" });
    const process = spawn(kernel, name, options);
    const streams = { stdin: new PassThrough(), stdout: new PassThrough(), stderr: new PassThrough() };
    const piped = Object.entries(streams).filter(([, stream], index) => {
      if ((typeof stdio === "object" ? stdio[index] : stdio) === "pipe") return true;
      if (index === 0) stream.end();
      else stream.resume();
      return false;
    });
    // A program that was killed may still be writing.
    for (const stream of Object.values(streams)) stream.on("error", () => {});
    const child: Child = {
      ...Object.fromEntries(piped),
      pid: process.pid,
      exited: process.exited.then(({ code, signal }) => {
        streams.stdout.end();
        streams.stderr.end();
        return signal ? { signal: constants.signals[signal] } : { code };
      }),
      kill: (signal = "SIGTERM") => process.kill(typeof signal === "number" ? nameOf(signal) : signal),
      unref() {},
    };
    endOnCue(child, options, kernel.clock);
    void run(programs[name] as FakeProgram, { argv, options, process, ...streams });
    return child;
  };
}

function spawn(
  kernel: FakeKernel,
  command: string,
  { cgroup, user, uid, namespaces, init }: LaunchOptions,
): FakeProcess {
  // Process 1 gets no signal that it does not handle.
  const ignoredSignals = namespaces?.includes("pid") && !init ? (["SIGTERM", "SIGINT", "SIGHUP"] as const) : [];
  try {
    return kernel.spawn({ cgroup: cgroup?.membership, command, uid: uid ?? uidOf(user), ignoredSignals });
  } catch (cause) {
    const code = errnoOf(cause) ?? "EINVAL";
    throw new LaunchError(`cannot create a process in its cgroup (${code})`, { code, cause });
  }
}

/** Every name but root's is nobody. */
function uidOf(user: LaunchOptions["user"] = "root"): number {
  if (typeof user === "object") return user.uid;
  const [name = ""] = user.split(":");
  if (/^\d+$/.test(name)) return Number(name);
  return name === "root" ? 0 : NOBODY;
}

function nameOf(signal: number): NodeJS.Signals {
  return Object.entries(constants.signals).find(([, number]) => number === signal)?.[0] as NodeJS.Signals;
}

/** A program that throws says why on its stderr, and exits with 1. */
async function run(program: FakeProgram, context: FakeRun): Promise<void> {
  try {
    const code = await program(context);
    context.process.exit(typeof code === "number" ? code : 0);
  } catch (error) {
    context.stderr.write(`${error}\n`);
    context.process.exit(1);
  }
}
