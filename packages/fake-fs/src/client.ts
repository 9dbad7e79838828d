import type { BpfPort, Clock, EventPort, FilePort, KernelPorts, LockPort, ProcessPort, Release } from "@cgwarden/core";
import { BpfCalls, COMMAND_NAMES, type ProgramTable } from "./bpf/calls.ts";
import { memoryOf } from "./controllers/memory-charge.ts";
import { pressureTrigger } from "./controllers/pressure-trigger.ts";
import { fail, Refusal, systemCall } from "./errno.ts";
import { type Gate, isChange } from "./gate.ts";
import { FileCalls } from "./host/file-calls.ts";
import type { Paths } from "./host/paths.ts";
import type { LockTable } from "./locks.ts";
import type { Process } from "./process.ts";
import type { Operation, OperationName } from "./types.ts";

/** What all clients share. */
export interface Services {
  readonly paths: Paths;
  readonly gate: Gate;
  readonly locks: LockTable;
  readonly programs: ProgramTable;
}

/** The ports of one process. */
export class Client {
  readonly ports: KernelPorts;
  readonly #services: Services;
  readonly #process: Process;
  readonly #calls: FileCalls;
  #writesLeft = Number.POSITIVE_INFINITY;

  constructor(services: Services, process: Process) {
    this.#services = services;
    this.#process = process;
    this.#calls = new FileCalls(services.paths, process);
    this.ports = {
      files: this.#files(),
      locks: this.#locks(),
      events: this.#events(),
      processes: this.#processes(),
      bpf: this.#bpf(),
      clock: this.#clock(),
    };
  }

  crash(): void {
    this.#process.die({ signal: "SIGKILL" });
  }

  crashAfterWrites(count: number): Release {
    this.#writesLeft = count;
    if (count <= 0) this.crash();
    return () => {
      this.#writesLeft = Number.POSITIVE_INFINITY;
    };
  }

  #call<T>(name: OperationName, path: string, action: () => T, text?: string): T {
    const { gate } = this.#services;
    const operation: Operation = { operation: name, path, pid: this.#process.pid, ...(text !== undefined && { text }) };
    return systemCall(name, path, () => {
      if (!this.#process.status) gate.stage(operation);
      this.#checkAlive();
      const result = gate.perform(operation, action);
      if (isChange(operation) && --this.#writesLeft <= 0) this.crash();
      this.#checkAlive();
      return result;
    });
  }

  #checkAlive(): void {
    if (this.#process.status) throw new Refusal("ECRASHED");
  }

  #files(): FilePort {
    const calls = this.#calls;
    const write = (path: string, text: string): void => this.#call("write", path, () => calls.write(path, text), text);
    const ask = (path: string, question: () => boolean): boolean =>
      systemCall("access", path, () => {
        this.#checkAlive();
        return question();
      });
    return {
      read: (path) => this.#call("read", path, () => calls.read(path)),
      write,
      writeBlocking: (path, text) => Promise.resolve().then(() => write(path, text)),
      mkdir: (path) => this.#call("mkdir", path, () => calls.mkdir(path)),
      rmdir: (path) => this.#call("rmdir", path, () => calls.rmdir(path)),
      rename: (from, to) => this.#call("rename", from, () => calls.rename(from, to), to),
      listDirectories: (path) => this.#call("list", path, () => calls.listDirectories(path)),
      exists: (path) => ask(path, () => calls.exists(path)),
      isWritable: (path) => ask(path, () => calls.isWritable(path)),
    };
  }

  #locks(): LockPort {
    return {
      tryLock: (directory, mode) =>
        this.#call("lock", directory, () => {
          const entry = this.#calls.get(directory);
          const inode =
            entry.kind === "cgroup" ? entry.cgroup : entry.kind === "directory" ? entry.path : fail("ENOTDIR");
          const release = this.#services.locks.tryLock(inode, mode);
          return release && this.#process.own(release);
        }),
    };
  }

  /** Calls `listener` after the operation that was its cause has returned, as a real notification comes. */
  #subscribe(triggers: Set<() => void>, listener: () => void, isNews: () => boolean = () => true): Release {
    const trigger = (): void => {
      if (isNews()) queueMicrotask(() => triggers.has(trigger) && listener());
    };
    triggers.add(trigger);
    return this.#process.own(() => triggers.delete(trigger));
  }

  #events(): EventPort {
    return {
      watchFile: (path, listener) =>
        this.#call("watch", path, () => {
          const entry = this.#calls.get(path);
          if (entry.kind !== "control" || !entry.file.name.includes(".events")) return () => {};
          const read = (): string => String(entry.file.read?.(entry.cgroup, this.#process));
          let last = read();
          return this.#subscribe(entry.cgroup.watchers, listener, () => {
            const previous = last;
            last = read();
            return last !== previous;
          });
        }),
      watchPressure: (path, trigger, listener) =>
        this.#call("watch", path, () => {
          const entry = this.#calls.get(path);
          if (entry.kind !== "control" || !entry.file.name.endsWith(".pressure")) return fail("EINVAL");
          return this.#subscribe(
            entry.cgroup.watchers,
            listener,
            pressureTrigger(entry.cgroup, trigger, this.#process.uid),
          );
        }),
      watchOom: (directory, listener) =>
        this.#call("watch", directory, () => {
          const entry = this.#calls.get(`${directory}/memory.oom_control`);
          return entry.kind === "control"
            ? this.#subscribe(memoryOf(entry.cgroup).oomListeners, listener)
            : fail("EINVAL");
        }),
    };
  }

  #processes(): ProcessPort {
    const { pid: ownPid, uid: ownUid, machine } = this.#process;
    const send = (pid: number, signal: NodeJS.Signals): void => {
      if (!(pid > 0)) throw new Error(`kill(${pid}) would signal a whole group of processes`);
      const target = machine.processes.get(pid) ?? fail("ESRCH");
      if (ownUid !== 0 && ownUid !== target.uid) fail("EPERM");
      target.receive(signal);
    };
    return { ownPid, ownUid, signal: (pid, signal) => this.#call("signal", `${pid}`, () => send(pid, signal), signal) };
  }

  #bpf(): BpfPort {
    const bpf = new BpfCalls(this.#services.programs, this.#process);
    return {
      call: (command, attr, pointers = []) =>
        this.#call("bpf", COMMAND_NAMES[command] ?? `${command}`, () => bpf.call(command, attr, pointers)),
      openDirectory: (path) =>
        this.#call("read", path, () => {
          const entry = this.#calls.get(path);
          return bpf.open(
            entry.kind === "cgroup" ? entry.cgroup : entry.kind === "directory" ? undefined : fail("ENOTDIR"),
          );
        }),
      // A crashed process has closed everything, and its `finally` blocks should not hide the crash.
      close: (descriptor) =>
        systemCall("close", `${descriptor}`, () => void (this.#process.status ?? bpf.close(descriptor))),
    };
  }

  #clock(): Clock {
    const { clock } = this.#process.machine;
    return {
      now: () => clock.now(),
      after: (delayMs, callback) => {
        if (this.#process.status) return () => {};
        const release: Release = this.#process.own(
          clock.after(delayMs, () => {
            release();
            callback();
          }),
        );
        return release;
      },
    };
  }
}
