import { DeviceHook, LoadedProgram } from "@cgwarden/bpf";
import type { KernelPorts, Release } from "@cgwarden/core";
import type { FakeKernel, FakeProcess } from "../../src/index.ts";
import { type Operation, type Outcome, type Step, USER } from "./operations.ts";

const DEVICE_HOOK = 6;
const MOST_LOCKS = 8;

export class FakeSide {
  readonly workers: FakeProcess[] = [];
  readonly #kernel: FakeKernel;
  readonly #user: KernelPorts;
  readonly #programs: LoadedProgram[] = [];
  readonly #locks: Release[] = [];

  constructor(kernel: FakeKernel) {
    this.#kernel = kernel;
    this.#user = kernel.connect({ uid: USER }).ports;
  }

  attempt({ operation, asUser }: Step): Outcome {
    try {
      const text = this.#perform(operation, asUser ? this.#user : this.#kernel.ports);
      return { code: "ok", text: typeof text === "string" ? text : "" };
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === undefined) throw error;
      // Node has two names for errno 95.
      return { code: code.replace("ENOTSUP", "EOPNOTSUPP"), text: "" };
    }
  }

  #perform(it: Operation, { files, locks, processes, bpf }: KernelPorts): unknown {
    const worker = (index: number): FakeProcess => this.workers[index] as FakeProcess;
    const withPids = (text: string): string => text.replace(/\{(\d)\}/g, (_, index) => `${worker(index).pid}`);
    const sorted = (items: unknown[]): string => items.sort().join("\n");
    switch (it[0]) {
      case "mkdir":
      case "rmdir":
      case "read":
        return files[it[0]](it[1]);
      case "rename":
        return files.rename(it[1], it[2]);
      case "write":
        return files.write(it[1], withPids(it[2]));
      case "list":
        return sorted(files.listDirectories(it[1]));
      case "delegate":
        return this.#kernel.delegate(it[1], USER);
      case "members": {
        const pids = files.read(it[1]).match(/\d+/g) ?? [];
        return sorted(pids.map((text) => this.workers.findIndex(({ pid }) => `${pid}` === text)));
      }
      case "keys":
        return sorted(files.read(it[1]).match(/[a-z_]+/gi) ?? []);
      case "match":
        return sorted([...files.read(withPids(it[1])).matchAll(new RegExp(it[2], "gm"))].map((match) => match[1]));
      case "lock": {
        const release = locks.tryLock(it[1], it[2]);
        if (release && this.#locks.push(release) > MOST_LOCKS) this.#locks.shift()?.();
        return release ? "taken" : "held";
      }
      case "spawn":
        this.workers[it[1]] = this.#kernel.spawn({ uid: it[2] });
        return undefined;
      case "living":
        return this.workers.map(({ alive }) => Number(alive)).join("");
      case "fork":
        return worker(it[1]).fork().exit();
      case "allocate":
        return worker(it[1]).allocate(it[2]);
      case "open":
        return worker(it[1]).openDevice(it[2], it[3], it[4], it[5]);
      case "signal":
        return processes.signal(worker(it[1]).pid, it[2]);
      case "load":
        this.#programs[it[1]] = LoadedProgram.load(bpf, Buffer.from(it[2], "hex"), "replay");
        return undefined;
      case "query": {
        const ids = new DeviceHook(bpf, it[1]).query({ inherited: it[2] === 1 });
        return ids.map((id) => this.#programs.findIndex((program) => program.id === id)).join();
      }
      case "bpf": {
        const [, command, path, program, flags, replaced] = it;
        const [target, old] = [program, replaced].map((index) => this.#programs[index]?.descriptor ?? 0);
        const cgroup = bpf.openDirectory(path);
        try {
          return bpf.call(
            command,
            new Uint8Array(Uint32Array.of(cgroup, target ?? 0, DEVICE_HOOK, flags, old ?? 0).buffer),
          );
        } finally {
          bpf.close(cgroup);
        }
      }
    }
  }
}
