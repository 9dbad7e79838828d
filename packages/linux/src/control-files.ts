import { constants } from "node:os";
import { native } from "./native.ts";
import { errnoName } from "./syscall.ts";

const O_RDONLY = 0;
const O_WRONLY = 1;
const O_CLOEXEC = 0o2000000;
/** cgroupfs stops short of a file's end only where a page is full, so a read this short has it all. */
const SHORT_BYTES = 2048;

interface Libc {
  open(path: string, flags: number): number;
  read(descriptor: number, address: bigint, count: number): number;
  write(descriptor: number, text: string, count: number): number;
  close(descriptor: number): number;
  mkdir(path: string, mode: number): number;
  rmdir(path: string): number;
  flock(descriptor: number, operation: number): number;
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
      mkdir: library.func("int mkdir(const char *, int)"),
      rmdir: library.func("int rmdir(const char *)"),
      flock: library.func("int flock(int, int)"),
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
      if (filled === 0 && count > 0 && count < SHORT_BYTES && path.startsWith("/sys/fs/cgroup/") && !earlier)
        return chunk.toString("utf8", 0, count);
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

export function makeDirectory(path: string): void {
  if (path.includes("\0")) throw failure(constants.errno.EINVAL, "mkdir", path);
  while (libc().mkdir(path, 0o755) < 0) throwUnlessInterrupted("mkdir", path);
}

export function removeDirectory(path: string): void {
  if (path.includes("\0")) throw failure(constants.errno.EINVAL, "rmdir", path);
  while (libc().rmdir(path) < 0) throwUnlessInterrupted("rmdir", path);
}

export function flock(descriptor: number, operation: number, path: string): void {
  while (libc().flock(descriptor, operation) < 0) throwUnlessInterrupted("flock", path);
}
