// The two sides of a replay, behind one interface.
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createInterface } from "node:readline";
import type { FilePort, KernelPorts } from "@cgwarden/core";
import { bpf, errnoName, tryLock } from "@cgwarden/linux";
import type { FakeKernel, FakeProcess } from "../../src/index.ts";

export const USER = 1000;

export interface Worker {
  readonly pid: number;
  readonly alive: boolean;
  fork(): void | Promise<void>;
  allocate(bytes: number): void | Promise<void>;
  openDevice(type: "b" | "c", major: number, minor: number, access: string): void | Promise<void>;
}

export type Ports = Pick<KernelPorts, "locks" | "bpf"> & {
  readonly files: Omit<FilePort, "writeBlocking" | "isWritable">;
  readonly processes: Pick<KernelPorts["processes"], "signal">;
};

export interface World {
  readonly ports: Ports;
  asUser<T>(action: (ports: Ports) => T): T;
  spawn(uid: number): Promise<Worker>;
  delegate(directory: string): void;
}

export function fakeWorld(kernel: FakeKernel): World {
  const user = kernel.connect({ uid: USER });
  const workerOf = (process: FakeProcess): Worker =>
    Object.create(process, { fork: { value: () => process.fork().exit() } });
  return {
    ports: kernel.ports,
    asUser: (action) => action(user.ports),
    spawn: async (uid) => workerOf(kernel.spawn({ uid })),
    delegate: (directory) => kernel.delegate(directory, USER),
  };
}

const NODES = "/dev/replay";
// It answers each line with an errno. access(2), number 21, asks the device cgroup without waking a driver.
const WORKER = String.raw`
  $| = 1; print "0\n";
  while (<STDIN>) {
    ($what, $path, $mode, $device) = split;
    if ($what eq "fork") { $pid = fork; exit if defined $pid && !$pid; $ok = $pid && waitpid($pid, 0) }
    elsif ($what eq "allocate") { $held = "x" x $path; $ok = 1 }
    elsif ($what eq "access") { $ok = !syscall(21, $path, $mode + 0) }
    else { $ok = !syscall(133, $path, $mode + 0, $device + 0) }
    print $ok ? 0 : $! + 0, "\n";
  }`;

class RealWorker implements Worker {
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #answers: AsyncIterator<string>;

  constructor(uid: number) {
    this.#child = spawn("perl", ["-e", WORKER], { uid, cwd: "/", env: { PATH: "/usr/bin" } });
    this.#child.stdin.on("error", () => {});
    this.#answers = createInterface(this.#child.stdout)[Symbol.asyncIterator]();
  }

  get pid(): number {
    return this.#child.pid as number;
  }

  get alive(): boolean {
    return this.#child.exitCode === null && this.#child.signalCode === null;
  }

  async answer(question?: string): Promise<void> {
    if (question) this.#child.stdin.write(`${question}\n`);
    const silence = once(AbortSignal.timeout(30_000), "abort").then(() => {
      throw Object.assign(new Error("no answer"), { code: "ETIMEDOUT" });
    });
    const { value = "0" } = await Promise.race([this.#answers.next(), silence]);
    if (value !== "0") throw Object.assign(new Error(question), { code: errnoName(Number(value)) });
  }

  fork(): Promise<void> {
    return this.answer("fork");
  }

  allocate(bytes: number): Promise<void> {
    return this.answer(`allocate ${bytes}`);
  }

  async openDevice(type: "b" | "c", major: number, minor: number, access: string): Promise<void> {
    if (access !== "m") {
      return this.answer(`access ${NODES}/${type}${major}.${minor} ${{ r: 4, w: 2, rw: 6 }[access]}`);
    }
    await this.makeNode("new", type, major, minor);
    fs.rmSync(`${NODES}/new`);
  }

  makeNode(name: string, type: string, major: number, minor: number): Promise<void> {
    return this.answer(`mknod ${NODES}/${name} ${(type === "b" ? 0o60000 : 0o20000) | 0o666} ${(major << 8) | minor}`);
  }
}

const realPorts: Ports = {
  files: {
    read: (path) => fs.readFileSync(path, "utf8"),
    write(path, text) {
      const descriptor = fs.openSync(path, fs.constants.O_WRONLY);
      try {
        fs.writeSync(descriptor, text);
      } finally {
        fs.closeSync(descriptor);
      }
    },
    mkdir: (path) => void fs.mkdirSync(path),
    rmdir: (path) => fs.rmdirSync(path),
    rename: fs.renameSync,
    listDirectories: (path) =>
      fs.readdirSync(path, { withFileTypes: true }).flatMap((entry) => (entry.isDirectory() ? entry.name : [])),
    exists: fs.existsSync,
  },
  locks: { tryLock },
  processes: { signal: (pid, signal) => void process.kill(pid, signal) },
  bpf: { call: bpf, openDirectory: (path) => fs.openSync(path, fs.constants.O_DIRECTORY), close: fs.closeSync },
};

export async function realWorld(): Promise<World> {
  const start = async (uid: number): Promise<RealWorker> => {
    const worker = new RealWorker(uid);
    await worker.answer();
    return worker;
  };
  fs.rmSync(NODES, { recursive: true, force: true });
  fs.mkdirSync(NODES);
  const maker = await start(0);
  for (const type of ["b", "c"]) {
    for (const major of [60, 61]) {
      for (const minor of [0, 1]) await maker.makeNode(`${type}${major}.${minor}`, type, major, minor);
    }
  }
  process.kill(maker.pid);
  for (const name of fs.readdirSync(NODES)) fs.chmodSync(`${NODES}/${name}`, 0o666);
  return {
    ports: realPorts,
    asUser(action) {
      process.seteuid?.(USER);
      try {
        return action(realPorts);
      } finally {
        process.seteuid?.(0);
      }
    },
    spawn: start,
    delegate(directory) {
      for (const name of [".", "cgroup.procs", "cgroup.threads", "cgroup.subtree_control"]) {
        fs.chownSync(`${directory}/${name}`, USER, 0);
      }
    },
  };
}
