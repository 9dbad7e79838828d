// bpf() for device programs. Offsets are those of `union bpf_attr` and `struct bpf_prog_info` in <linux/bpf.h>.
import { createHash } from "node:crypto";
import { endianness } from "node:os";
import { ProgramFaultError, runDeviceProgram } from "@cgwarden/bpf";
import type { BpfPointer, Release } from "@cgwarden/core";
import { Cgroup } from "../cgroup.ts";
import { fail } from "../errno.ts";
import type { Machine } from "../machine.ts";
import type { Process } from "../process.ts";
import { attach, attachedTo, detach, effectivePrograms, type Program, REPLACE } from "./attachments.ts";

export const COMMAND_NAMES: Readonly<Record<number, string>> = {
  5: "PROG_LOAD",
  8: "PROG_ATTACH",
  9: "PROG_DETACH",
  13: "PROG_GET_FD_BY_ID",
  15: "OBJ_GET_INFO_BY_FD",
  16: "PROG_QUERY",
};
const DEVICE_PROGRAM = 15;
const DEVICE_HOOK = 6;
const LITTLE_ENDIAN = endianness() === "LE";

class Struct {
  readonly bytes: Uint8Array;
  readonly #pointers: readonly BpfPointer[];
  readonly #view: DataView;

  constructor(bytes: Uint8Array, pointers: readonly BpfPointer[]) {
    this.bytes = bytes;
    this.#pointers = pointers;
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  /** Fields past the end of a short argument are zero. */
  word(offset: number): number {
    return offset + 4 <= this.bytes.length ? this.#view.getUint32(offset, LITTLE_ENDIAN) : 0;
  }

  setWord(offset: number, value: number): void {
    if (offset + 4 <= this.bytes.length) this.#view.setUint32(offset, value, LITTLE_ENDIAN);
  }

  setBytes(offset: number, bytes: Uint8Array): void {
    this.bytes.subarray(offset).set(bytes.subarray(0, Math.max(0, this.bytes.length - offset)));
  }

  pointer(offset: number): Struct | undefined {
    const pointer = this.#pointers.find((each) => each.holder === this.bytes && each.offset === offset);
    return pointer && new Struct(pointer.target, this.#pointers);
  }
}

/** A program lives while it is open or attached. */
export class ProgramTable {
  readonly open = new Set<{ readonly program: Program }>();
  lastId = 0;

  find(machine: Machine, id: number): Program | undefined {
    const attached = machine.unified.root.subtree().flatMap((cgroup) => attachedTo(cgroup).programs);
    return [...attached, ...[...this.open].map(({ program }) => program)].find((program) => program.id === id);
  }
}

/** One process's descriptors, and its calls on them. */
export class BpfCalls {
  readonly #table: ProgramTable;
  readonly #caller: Process;
  readonly #descriptors = new Map<number, { readonly target: Program | Cgroup | undefined; readonly close: Release }>();

  constructor(table: ProgramTable, caller: Process) {
    this.#table = table;
    this.#caller = caller;
  }

  /** Returns the lowest free descriptor. `undefined` stands for a directory that is no cgroup. */
  open(target: Program | Cgroup | undefined): number {
    let descriptor = 3;
    while (this.#descriptors.has(descriptor)) descriptor++;
    const reference = target && !(target instanceof Cgroup) ? { program: target } : undefined;
    if (reference) this.#table.open.add(reference);
    const close = this.#caller.own(() => {
      this.#descriptors.delete(descriptor);
      if (reference) this.#table.open.delete(reference);
    });
    this.#descriptors.set(descriptor, { target, close });
    return descriptor;
  }

  close(descriptor: number): void {
    (this.#descriptors.get(descriptor) ?? fail("EBADF")).close();
  }

  call(command: number, bytes: Uint8Array, pointers: readonly BpfPointer[]): number {
    if (this.#caller.uid !== 0) fail("EPERM");
    const attr = new Struct(bytes, pointers);
    const name = COMMAND_NAMES[command] ?? fail("EINVAL");
    if (name === "PROG_LOAD") return this.open(this.#load(attr));
    if (name === "PROG_GET_FD_BY_ID")
      return this.open(this.#table.find(this.#caller.machine, attr.word(0)) ?? fail("ENOENT"));
    if (name === "OBJ_GET_INFO_BY_FD") this.#describe(this.#program(attr.word(0)), attr.pointer(8) ?? fail("EFAULT"));
    else if (attr.word(name === "PROG_QUERY" ? 4 : 8) !== DEVICE_HOOK) fail("EINVAL");
    else if (name === "PROG_QUERY") this.#query(attr);
    else if (name === "PROG_ATTACH") this.#attach(attr);
    else
      detach(this.#cgroup(attr.word(0)), this.#descriptors.has(attr.word(4)) ? this.#program(attr.word(4)) : undefined);
    return 0;
  }

  #load(attr: Struct): Program {
    if (attr.word(4) === 0) fail("E2BIG");
    const name = Buffer.from(attr.bytes.subarray(48, 64)).toString("latin1").split("\0")[0] ?? "";
    if (attr.word(0) !== DEVICE_PROGRAM || !/^[\w.]{0,15}$/.test(name)) fail("EINVAL");
    const code = Uint8Array.from((attr.pointer(8) ?? fail("EFAULT")).bytes.subarray(0, attr.word(4) * 8));
    try {
      // Far less than the verifier, which follows every path.
      for (const type of ["b", "c"] as const) runDeviceProgram(code, { type, major: 1, minor: 3, access: "r" });
    } catch (error) {
      if (!(error instanceof ProgramFaultError)) throw error;
      attr.pointer(32)?.setBytes(0, Buffer.from(`${error.message}\n\0`));
      fail("EACCES");
    }
    return { id: ++this.#table.lastId, name, code };
  }

  #attach(attr: Struct): void {
    const flags = attr.word(12);
    if (flags > (this.#caller.machine.profile.since(5, 6) ? 7 : 3)) fail("EINVAL");
    const program = this.#program(attr.word(4));
    const cgroup = this.#cgroup(attr.word(0));
    attach(cgroup, program, flags, (flags & 6) === (REPLACE | 2) ? this.#program(attr.word(16)) : undefined);
  }

  #query(attr: Struct): void {
    const cgroup = this.#cgroup(attr.word(0));
    const effective = attr.word(8) === 1;
    const programs = effective ? effectivePrograms(cgroup) : attachedTo(cgroup).programs;
    const room = attr.word(24);
    attr.setWord(12, effective ? 0 : attachedTo(cgroup).flags);
    attr.setWord(24, programs.length);
    const ids = attr.pointer(16);
    if (!ids || room === 0) return;
    for (const [index, { id }] of programs.slice(0, room).entries()) ids.setWord(index * 4, id);
    if (programs.length > room) fail("ENOSPC");
  }

  #describe({ id, name, code }: Program, info: Struct): void {
    info.pointer(32)?.setBytes(0, code.subarray(0, info.word(20)));
    info.setWord(0, DEVICE_PROGRAM);
    info.setWord(4, id);
    info.setBytes(8, createHash("sha1").update(code).digest().subarray(0, 8));
    info.setWord(20, code.length);
    info.setBytes(64, Buffer.from(name.padEnd(16, "\0")));
  }

  #program(descriptor: number): Program {
    const { target } = this.#descriptors.get(descriptor) ?? fail("EBADF");
    return target && !(target instanceof Cgroup) ? target : fail("EINVAL");
  }

  #cgroup(descriptor: number): Cgroup {
    const target = this.#descriptors.get(descriptor)?.target;
    if (!(target instanceof Cgroup && target.isV2)) fail("EBADF");
    return target.removed ? fail("ENOENT") : target;
  }
}
