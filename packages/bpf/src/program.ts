import { type BpfPort, InvalidInputError } from "@cgwarden/core";
import { errnoOf } from "@cgwarden/core/util";
import {
  COMMAND,
  DEVICE_PROGRAM,
  GET_INFO,
  INFO,
  LOAD,
  NAME_BYTES,
  Struct,
  TAG_BYTES,
  terminatedText,
} from "./attributes.ts";
import { VerifierError } from "./errors.ts";
import { countInstructions } from "./instruction.ts";
import { kernelFailure, withHints } from "./kernel-call.ts";

const LOG_SIZES = [2 ** 16, 2 ** 23];
/** A signal interrupts the verifier with EAGAIN. */
const LOAD_ATTEMPTS = 5;
const LOAD_HINTS = {
  EPERM:
    "device filters need root, or CAP_SYS_ADMIN outside any user namespace; before Linux 5.11, also RLIMIT_MEMLOCK",
  ENOSYS: "this kernel or its seccomp profile has no bpf(); it needs CONFIG_BPF_SYSCALL",
  EINVAL: "device programs need Linux 4.15 and CONFIG_CGROUP_BPF",
  E2BIG: "the program is empty or too long for this kernel",
};

/** A handle on a device program in the kernel, which lives while it is open or attached. */
export class LoadedProgram {
  readonly id: number;
  readonly name: string;
  /** The kernel's hash of the instructions as they were loaded, in hexadecimal. */
  readonly tag: string;
  readonly #bpf: BpfPort;
  readonly #codeBytes: number;
  #descriptor: number | undefined;

  private constructor(bpf: BpfPort, descriptor: number) {
    this.#bpf = bpf;
    this.#descriptor = descriptor;
    let info: Struct;
    try {
      info = this.#inspect(new Struct([]));
    } catch (error) {
      this.close();
      throw error;
    }
    this.id = info.word(INFO.id);
    this.name = terminatedText(info.bytes.subarray(INFO.name, INFO.name + NAME_BYTES));
    this.tag = Buffer.from(info.bytes.subarray(INFO.tag, INFO.tag + TAG_BYTES)).toString("hex");
    this.#codeBytes = info.word(INFO.codeBytes);
  }

  /** Throws `VerifierError`, with the verifier's log, if the kernel finds fault with the program. */
  static load(bpf: BpfPort, program: Uint8Array, name: string): LoadedProgram {
    if (typeof name !== "string" || !/^\w{0,15}$/.test(name)) {
      throw new InvalidInputError("program name", name, "expected up to 15 letters, digits and underscores");
    }
    const count = countInstructions(program);
    const attempt = (log?: Uint8Array): number => {
      const attributes = new Struct([
        [LOAD.type, DEVICE_PROGRAM],
        [LOAD.count, count],
        [LOAD.code, program],
        [LOAD.license, Buffer.from("Dual MIT/GPL\0")],
        [LOAD.name, name],
        [LOAD.logLevel, log ? 1 : 0],
        [LOAD.logSize, log?.length ?? 0],
        [LOAD.log, log ?? 0],
      ]);
      return bpf.call(COMMAND.load, attributes.bytes, attributes.pointers);
    };
    return new LoadedProgram(bpf, loadOrExplain(bpf, name, attempt));
  }

  /** Returns `undefined` if the program is gone. */
  static open(bpf: BpfPort, id: number): LoadedProgram | undefined {
    let descriptor: number;
    try {
      descriptor = bpf.call(COMMAND.openById, new Struct([[0, id]]).bytes);
    } catch (error) {
      if (errnoOf(error) === "ENOENT") return undefined;
      throw kernelFailure("open the eBPF program", `${id}`, error, { EPERM: "it needs root or CAP_SYS_ADMIN" });
    }
    return new LoadedProgram(bpf, descriptor);
  }

  get descriptor(): number {
    if (this.#descriptor === undefined) throw new InvalidInputError("program", this.name, "it is closed");
    return this.#descriptor;
  }

  /** The instructions after the verifier's rewriting, or `undefined` where the kernel's hardening hides them. */
  translated(): Uint8Array | undefined {
    if (this.#codeBytes === 0) return undefined;
    const code = new Uint8Array(this.#codeBytes);
    this.#inspect(
      new Struct([
        [INFO.codeBytes, code.length],
        [INFO.code, code],
      ]),
    );
    // No instruction has opcode 0, so the buffer was left alone.
    return code[0] === 0 ? undefined : code;
  }

  close(): void {
    const descriptor = this.#descriptor;
    this.#descriptor = undefined;
    if (descriptor !== undefined) this.#bpf.close(descriptor);
  }

  #inspect(info: Struct): Struct {
    const attributes = new Struct([
      [GET_INFO.descriptor, this.descriptor],
      [GET_INFO.size, info.bytes.length],
      [GET_INFO.info, info.bytes],
    ]);
    withHints("inspect the eBPF program at descriptor", `${this.descriptor}`, {}, () =>
      this.#bpf.call(COMMAND.info, attributes.bytes, [...info.pointers, ...attributes.pointers]),
    );
    return info;
  }
}

/** Logging slows the verifier, so the log is asked for only after a failure. */
function loadOrExplain(bpf: BpfPort, name: string, attempt: (log?: Uint8Array) => number): number {
  for (let tries = 1; ; tries++) {
    try {
      return attempt();
    } catch (error) {
      const code = errnoOf(error);
      if (code === "EAGAIN" && tries < LOAD_ATTEMPTS) continue;
      const log = code === undefined || code === "EPERM" ? "" : verifierLog(bpf, attempt);
      if (code && log) throw new VerifierError(name, code, log, error);
      throw kernelFailure("load the eBPF program", name, error, LOAD_HINTS);
    }
  }
}

function verifierLog(bpf: BpfPort, attempt: (log: Uint8Array) => number): string {
  let text = "";
  for (const size of LOG_SIZES) {
    const log = new Uint8Array(size);
    try {
      bpf.close(attempt(log));
      return "";
    } catch (error) {
      text = terminatedText(log);
      if (errnoOf(error) !== "ENOSPC") break;
    }
  }
  return text;
}
