import {
  AT_FDCWD,
  DEFAULT_UMASK,
  O_WRONLY,
  PR_CAP_AMBIENT,
  PR_CAP_AMBIENT_CLEAR_ALL,
  PR_SET_NAME,
  SIG_SETMASK,
} from "./constants.ts";
import { FIRST_STEP, RECORD, STUBS } from "./stub.ts";
import { NEXT, STEP_BYTES, struct64, Table } from "./table.ts";

/**
 * The descriptors that a request's table finds open. The spawner holds nothing above 2 between requests, and the kernel
 * hands out the lowest free number, so these are known in advance. `scratch` is what the next `open` returns.
 */
export const DESCRIPTOR = { table: 3, status: 4, stdin: 5, scratch: 8 } as const;
export const REQUEST_DESCRIPTORS = 5;
/** A `cmsghdr` and five descriptors, padded. */
export const CONTROL_BYTES = 40;

/** Where a request's table is loaded. It is not on a 2 MiB boundary, so a small one never takes a huge page. */
export const REQUEST = 0x480000;
/** More than the 6 MiB of arguments and environment that `execve` takes at most. */
export const LONGEST_REQUEST_BYTES = 8 * 2 ** 20;
/** A request's table jumps here when it is done. */
export const SERVE_NEXT = FIRST_STEP + 2 * STEP_BYTES;
/** Or here, when the spawner is no longer fit to serve. */
export const QUIT = FIRST_STEP + STEP_BYTES;

const CODE = 0x400000;
const CODE_OFFSET = 0x100;
const MESSAGE = RECORD + 0x180;
const IOVEC = MESSAGE + 56;
const PAYLOAD = IOVEC + 16;
const CONTROL = PAYLOAD + 8;
const MSG_CMSG_CLOEXEC = 0x40000000;
const LAST_SIGNAL = 64;

/**
 * The spawner: a static executable made of the stub and a table that serves requests on descriptor 0 until it closes.
 * `inherited` lists the descriptors that may have leaked into it.
 */
export function spawnerImage(inherited: readonly number[]): Buffer {
  const { machine, code } = STUBS[process.arch as keyof typeof STUBS];
  const table = serverTable(inherited).encode(FIRST_STEP);
  const image = Buffer.concat([Buffer.alloc(FIRST_STEP - RECORD), table]);
  image.set(elfHeaders(machine, image.length));
  image.write(code, CODE_OFFSET, "hex");
  image.set(struct64(0, 0, IOVEC, 1, CONTROL, CONTROL_BYTES, 0, PAYLOAD, 1), MESSAGE - RECORD);
  return image;
}

function serverTable(inherited: readonly number[]): Table {
  const table = new Table();
  table.attempt("prctl", [PR_SET_NAME, "cgwarden-spawn"], "reset");
  table.attempt("exit_group", [0]);
  for (let index = 0; index < REQUEST_DESCRIPTORS; index++) table.attempt("close", [DESCRIPTOR.table + index]);
  table.label("serve");
  table.onError = QUIT;
  table.add("receive a request", "recvmsg", [0, MESSAGE, MSG_CMSG_CLOEXEC], { onZero: QUIT });
  table.add("load it", "pread64", [DESCRIPTOR.table, REQUEST, LONGEST_REQUEST_BYTES, 0], { onSuccess: REQUEST });

  table.label("reset");
  for (const descriptor of inherited) if (descriptor >= DESCRIPTOR.table) table.attempt("close", [descriptor]);
  resetInheritedState(table);
  table.attempt("chdir", ["/"], "serve");
  return table;
}

/** Done once here, so that no task pays for it. What needs a privilege that we lack stays as it is. */
function resetInheritedState(table: Table): void {
  const zeros = new Uint8Array(32);
  for (let signal = 1; signal <= LAST_SIGNAL; signal++) table.attempt("rt_sigaction", [signal, zeros, 0, 8]);
  table.attempt("rt_sigprocmask", [SIG_SETMASK, zeros, 0, 8]);
  table.attempt("umask", [DEFAULT_UMASK]);
  table.attempt("sched_setscheduler", [0, 0, zeros]);
  table.attempt("setpriority", [0, 0, 0]);
  const everyCpu = new Uint8Array(1024).fill(0xff);
  table.attempt("sched_setaffinity", [0, everyCpu.length, everyCpu]);
  table.attempt("prctl", [PR_CAP_AMBIENT, PR_CAP_AMBIENT_CLEAR_ALL]);
  table.add("reset the OOM score", "openat", [AT_FDCWD, "/proc/self/oom_score_adj", O_WRONLY], { onError: NEXT });
  table.attempt("write", [DESCRIPTOR.table, "0", 1]);
  table.attempt("close", [DESCRIPTOR.table]);
}

/** The file is mapped twice: to execute at `CODE`, and to write at `RECORD`, with room for a request after it. */
function elfHeaders(machine: number, fileBytes: number): Buffer {
  const [PT_LOAD, PT_GNU_STACK] = [1, 0x6474e551];
  const [READ_EXECUTE, READ_WRITE] = [5, 6];
  const largestPage = 0x10000;
  const segment = (type: number, flags: number, address: number, inFile: number, inMemory: number): Uint8Array =>
    struct64(type + flags * 2 ** 32, 0, address, address, inFile, inMemory, largestPage);
  const segments = [
    segment(PT_LOAD, READ_EXECUTE, CODE, FIRST_STEP - RECORD, FIRST_STEP - RECORD),
    segment(PT_LOAD, READ_WRITE, RECORD, fileBytes, REQUEST + LONGEST_REQUEST_BYTES - RECORD),
    segment(PT_GNU_STACK, READ_WRITE, 0, 0, 0),
  ];
  const header = Buffer.alloc(64);
  header.write("\x7fELF\x02\x01\x01", "latin1"); // 64-bit, little-endian, version 1
  header.writeUInt16LE(2, 16); // e_type: ET_EXEC
  header.writeUInt16LE(machine, 18);
  header.writeUInt32LE(1, 20); // e_version
  header.writeUInt32LE(CODE + CODE_OFFSET, 24); // e_entry
  header.writeUInt32LE(header.length, 32); // e_phoff
  header.writeUInt16LE(header.length, 52); // e_ehsize
  header.writeUInt16LE(56, 54); // e_phentsize
  header.writeUInt16LE(segments.length, 56);
  return Buffer.concat([header, ...segments]);
}
