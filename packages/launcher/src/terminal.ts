import { constants } from "node:os";
import { Duplex } from "node:stream";
import type { Terminal, TerminalSize } from "@cgwarden/core/launch";
import { closeDescriptor, openDescriptor, syscall, trySyscall, watchDescriptor } from "@cgwarden/linux";
import { O_NOCTTY, O_RDWR } from "./constants.ts";

const TIOCSWINSZ = 0x5414;
const TIOCGPTN = 0x80045430;
const TIOCSPTLCK = 0x40045431;
const F_DUPFD_CLOEXEC = 1030;
const O_NONBLOCK = 0o4000;
const WOULD_BLOCK = -constants.errno.EAGAIN;

/** A new pseudo-terminal from the `/dev` at `devices`, so that a program which sees that one can name its terminal. */
export function openTerminal(devices: string, size: TerminalSize): { terminal: Terminal; programEnd: number } {
  const master = openDescriptor(`${devices}/ptmx`, O_RDWR | O_NOCTTY | O_NONBLOCK);
  const terminal = new PseudoTerminal(master);
  try {
    const word = Buffer.alloc(4);
    syscall("ioctl", master, TIOCSPTLCK, word);
    syscall("ioctl", master, TIOCGPTN, word);
    terminal.resize(size);
    return { terminal, programEnd: openDescriptor(`${devices}/pts/${word.readUInt32LE()}`, O_RDWR | O_NOCTTY) };
  } catch (error) {
    terminal.destroy();
    throw error;
  }
}

/** Node's own tty streams write to a master synchronously, so a program that does not read would block the process. */
class PseudoTerminal extends Duplex implements Terminal {
  readonly #input: number;
  /** A copy, since a descriptor takes one watch at a time. */
  readonly #output: number;
  #stopReading: (() => void) | undefined;
  #stopWriting: (() => void) | undefined;

  constructor(master: number) {
    super({ allowHalfOpen: false });
    this.#input = master;
    this.#output = syscall("fcntl", master, F_DUPFD_CLOEXEC, 0);
  }

  resize({ rows, columns }: TerminalSize): void {
    if (this.destroyed) return;
    syscall("ioctl", this.#input, TIOCSWINSZ, new Uint8Array(Uint16Array.of(rows, columns, 0, 0).buffer));
  }

  override _read(): void {
    this.#stopReading ??= watchDescriptor(this.#input, () => {
      const chunk = Buffer.allocUnsafe(4096);
      const bytes = trySyscall("read", this.#input, chunk, chunk.length);
      // EIO is how a master says that the last process has closed the other end.
      if (bytes === WOULD_BLOCK || this.push(bytes > 0 ? chunk.subarray(0, bytes) : null)) return;
      this.#stopReading?.();
      this.#stopReading = undefined;
    });
  }

  override _write(chunk: Buffer, _encoding: string, done: () => void): void {
    let rest = chunk;
    this.#stopWriting = watchDescriptor(
      this.#output,
      () => {
        const bytes = trySyscall("write", this.#output, rest, rest.length);
        if (bytes === WOULD_BLOCK && !this.readableEnded) return;
        if (bytes >= 0) rest = rest.subarray(bytes);
        // Keys typed after the program has gone are dropped, as on a real terminal.
        if (bytes >= 0 && rest.length > 0) return;
        this.#stopWriting?.();
        done();
      },
      { until: "writable" },
    );
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.#stopReading?.();
    this.#stopWriting?.();
    closeDescriptor(this.#input);
    closeDescriptor(this.#output);
    done(error);
  }
}
