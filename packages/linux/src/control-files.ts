import { constants } from "node:os";
import { native } from "./native.ts";
import { errnoName } from "./syscall.ts";

const O_RDONLY = 0;
const O_WRONLY = 1;
const O_CLOEXEC = 0o2000000;

interface Libc {
  open(path: string, flags: number): number;
  read(descriptor: number, address: bigint, count: number): number;
  write(descriptor: number, text: string, count: number): number;
  close(descriptor: number): number;
  readonly chunk: Buffer;
  readonly chunkAddress: bigint;
}

let loaded: Libc | undefined;

function libc(): Libc {
  if (loaded === undefined) {
    const { koffi } = native();
    const library = koffi.load(null);
    const chunk = Buffer.allocUnsafeSlow(2 ** 16);
    loaded = {
      open: library.func("int open(const char *, int)"),
      read: library.func("int read(int, void *, size_t)"),
      write: library.func("int write(int, const char *, size_t)"),
      close: library.func("int close(int)"),
      chunk,
      chunkAddress: koffi.address(chunk),
    };
  }
  return loaded;
}

function failure(errno: number, syscall: string, path: string): Error {
  const code = errnoName(errno);
  return Object.assign(new Error(`${code}: ${syscall} '${path}'`), { code, errno: -errno, syscall, path });
}

/** Throws for the call that has just failed, unless a signal only interrupted it. */
function throwUnlessInterrupted(syscall: string, path: string): void {
  const errno = native().koffi.errno();
  if (errno !== constants.errno.EINTR) throw failure(errno, syscall, path);
}

function open(path: string, flags: number): number {
  if (path.includes("\0")) throw failure(constants.errno.EINVAL, "open", path);
  for (;;) {
    const descriptor = libc().open(path, flags | O_CLOEXEC);
    if (descriptor >= 0) return descriptor;
    throwUnlessInterrupted("open", path);
  }
}

/** The text of a small kernel file. For these, the layers of `node:fs` cost nearly as much as the system calls. */
export function readControlFile(path: string): string {
  const { read, close, chunk, chunkAddress } = libc();
  const descriptor = open(path, O_RDONLY);
  try {
    let earlier: Buffer[] | undefined;
    for (let filled = 0; ; ) {
      const count = read(
        descriptor,
        filled === 0 ? chunkAddress : chunkAddress + BigInt(filled),
        chunk.length - filled,
      );
      if (count === 0) {
        return earlier
          ? Buffer.concat([...earlier, chunk.subarray(0, filled)]).toString()
          : chunk.toString("utf8", 0, filled);
      }
      if (count < 0) throwUnlessInterrupted("read", path);
      else filled += count;
      if (filled < chunk.length) continue;
      earlier = [...(earlier ?? []), Buffer.from(chunk)];
      filled = 0;
    }
  } finally {
    close(descriptor);
  }
}

/** One `write()` to a file that exists, which is how the kernel takes a command. */
export function writeControlFile(path: string, text: string): void {
  if (text.includes("\0")) throw failure(constants.errno.EINVAL, "write", path);
  const { write, close } = libc();
  const descriptor = open(path, O_WRONLY);
  try {
    while (write(descriptor, text, Buffer.byteLength(text)) < 0) throwUnlessInterrupted("write", path);
  } finally {
    close(descriptor);
  }
}
