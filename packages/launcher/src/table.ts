import { type SyscallName, syscallNumber } from "@cgwarden/linux";

/** A string, bytes or a list of strings (as in `argv`) is copied into the table and passed by address. */
type Data = string | Uint8Array | readonly string[] | CountedBytes;
/** A count and then a pointer, as in `struct sock_fprog`. */
interface CountedBytes {
  readonly count: number;
  readonly bytes: Uint8Array;
}
/** The address of an argument of the labelled step, so that one call's output can be another's input. */
interface ArgumentOf {
  readonly step: string;
  readonly index: number;
}
export type Argument = number | Data | ArgumentOf;

const isData = (argument: Argument): argument is Data =>
  typeof argument === "string" || (typeof argument === "object" && !("step" in argument));

/** A label in this table, or an address outside it. `NEXT` is the following step. */
export type Target = string | number;
export const NEXT = "next";

export interface Jumps {
  readonly onError?: Target;
  readonly onZero?: Target;
  readonly onSuccess?: Target;
}

export interface Step extends Required<Jumps> {
  readonly call: SyscallName;
  readonly args: readonly Argument[];
  /** Completes "cannot ...", for the error when this step fails. */
  readonly purpose: string;
}

export const STEP_BYTES = 64;
const ARGUMENTS_OFFSET = 16;
const WORD_BYTES = 8;
const TWO_TO_32 = 2 ** 32;

/** A program for the stub: system calls, each of which names the next one by its result. */
export class Table {
  readonly steps: Step[] = [];
  /** Where a failing step goes unless it says otherwise. */
  onError: Target = NEXT;
  readonly #labels = new Map<string, number>();

  /** Returns the step's index. */
  add(purpose: string, call: SyscallName, args: readonly Argument[], jumps: Jumps = {}): number {
    const { onError = this.onError, onSuccess = NEXT, onZero = onSuccess } = jumps;
    return this.steps.push({ call, args, purpose, onError, onZero, onSuccess }) - 1;
  }

  /** Adds a step whose failure does not matter. */
  attempt(call: SyscallName, args: readonly Argument[], then: Target = NEXT): number {
    return this.add(call, call, args, { onError: then, onSuccess: then });
  }

  /** Names the step that is added next. */
  label(name: string): void {
    this.#labels.set(name, this.steps.length);
  }

  #addressOf(label: string, base: number): number {
    const index = this.#labels.get(label);
    if (index === undefined) throw new Error(`no step is labelled ${label}`);
    return base + index * STEP_BYTES;
  }

  /** The table as it must lie in memory at `base`: the steps, then the data that they point to. */
  encode(base: number): Buffer {
    // Equal arguments share their bytes: every `execve` of a path search has the same argv and environment.
    const offsets = new Map<Data, number>();
    let size = this.steps.length * STEP_BYTES;
    for (const step of this.steps) {
      for (const argument of step.args) {
        if (!isData(argument) || offsets.has(argument)) continue;
        offsets.set(argument, size);
        size += sizeOf(argument);
      }
    }
    const image = Buffer.alloc(size);
    const words = new Uint32Array(image.buffer, image.byteOffset, size / 4);

    offsets.forEach((start, data) => {
      if (typeof data === "string") image.write(data, start);
      else if (data instanceof Uint8Array) image.set(data, start);
      else if ("bytes" in data) {
        image.set(struct64(data.count, base + start + 2 * WORD_BYTES), start);
        image.set(data.bytes, start + 2 * WORD_BYTES);
      } else {
        let text = start + (data.length + 1) * WORD_BYTES;
        image.write(data.join("\0"), text);
        data.forEach((item, index) => {
          words[start / 4 + index * 2] = base + text;
          text += Buffer.byteLength(item) + 1;
        });
      }
    });

    const resolve = (target: Target, index: number): number => {
      if (typeof target === "number") return target;
      return target === NEXT ? base + (index + 1) * STEP_BYTES : this.#addressOf(target, base);
    };
    const addressOf = (argument: Data | ArgumentOf): number =>
      isData(argument)
        ? base + (offsets.get(argument) as number)
        : this.#addressOf(argument.step, base) + ARGUMENTS_OFFSET + argument.index * WORD_BYTES;
    this.steps.forEach(({ call, args, onError, onZero, onSuccess }, index) => {
      let at = (index * STEP_BYTES) / 4;
      words[at] = syscallNumber(call);
      words[at + 1] = resolve(onError, index);
      words[at + 2] = resolve(onZero, index);
      words[at + 3] = resolve(onSuccess, index);
      at += ARGUMENTS_OFFSET / 4;
      for (const argument of args) {
        const value = typeof argument === "number" ? argument : addressOf(argument);
        words[at++] = value;
        words[at++] = Math.floor(value / TWO_TO_32);
      }
    });
    return image;
  }
}

function sizeOf(data: Data): number {
  if (typeof data === "string") return aligned(Buffer.byteLength(data) + 1);
  if (data instanceof Uint8Array) return aligned(data.length);
  if ("bytes" in data) return 2 * WORD_BYTES + sizeOf(data.bytes);
  return (data.length + 1) * WORD_BYTES + sizeOf(data.join("\0"));
}

function aligned(bytes: number): number {
  return Math.ceil(bytes / WORD_BYTES) * WORD_BYTES;
}

/** A C structure made of 64-bit fields. */
export function struct64(...fields: readonly (number | bigint)[]): Uint8Array {
  return new Uint8Array(BigInt64Array.from(fields, BigInt).buffer);
}

/** A C structure or array made of 32-bit fields. */
export function struct32(fields: readonly number[]): Uint8Array {
  return new Uint8Array(Uint32Array.from(fields).buffer);
}
