import { constants } from "node:os";
import { CLONE_VFORK, PR_SET_DUMPABLE, PR_SET_NAME, SIG_SETMASK } from "./constants.ts";
import { DESCRIPTOR, REQUEST_DESCRIPTORS } from "./spawner-image.ts";
import { RECORD, RECORD_BYTES } from "./stub.ts";
import { struct32, struct64, type Table } from "./table.ts";

/** The first child in a new pid namespace. */
const PROGRAM = 2;
const WNOHANG = 1;
const POLLIN = 1;
const SIGSET_BYTES = 8;
const SIGCHLD_BIT = 1n << BigInt(constants.signals.SIGCHLD - 1);
const [NO_SIGNAL, EVERY_SIGNAL, ONLY_SIGCHLD, ALL_BUT_SIGCHLD] = [0n, -1n, SIGCHLD_BIT, ~SIGCHLD_BIT].map((set) =>
  struct64(set),
) as [Uint8Array, Uint8Array, Uint8Array, Uint8Array];
const AT_ONCE = struct64(0, 0);
/** A record of no step: the eight spare bytes of the ELF header are zeros. Its result is the program's wait status. */
const EXIT_RECORD = RECORD + RECORD_BYTES;
export const EXIT_ADDRESS = 0;

/**
 * Makes the running process an init, and goes on in its child. Returns the step that the init reports once that child
 * has become the program or has died. It costs the few pages of the spawner.
 */
export function becomeInit(table: Table): number {
  const report = (record: number): number => table.attempt("write", [DESCRIPTOR.status, record, RECORD_BYTES]);
  table.add("start an init", "rt_sigprocmask", [SIG_SETMASK, EVERY_SIGNAL, 0, SIGSET_BYTES]);
  // Its memory has earlier launches' environments.
  table.add("start an init", "prctl", [PR_SET_DUMPABLE, 0]);
  table.attempt("setsid", []);
  table.add("start the program under its init", "clone", [CLONE_VFORK + constants.signals.SIGCHLD], {
    onZero: "program",
  });
  for (let descriptor = 0; descriptor < DESCRIPTOR.table + REQUEST_DESCRIPTORS; descriptor++)
    if (descriptor !== DESCRIPTOR.status) table.attempt("close", [descriptor]);
  table.attempt("prctl", [PR_SET_NAME, "cgwarden-init"]);
  const startedStep = table.add("start an init", "signalfd4", [-1, EVERY_SIGNAL, SIGSET_BYTES, 0]);
  report(RECORD);

  table.label("reap");
  table.add("reap", "wait4", [-1, EXIT_RECORD + 4, WNOHANG, 0], { onError: "end", onZero: "sleep" });
  table.add("look for the program", "getsid", [PROGRAM], { onError: "end", onSuccess: "reap" });
  table.label("sleep");
  table.attempt("ppoll", [struct32([0, POLLIN]), 1, 0, 0, 0]);
  table.attempt("rt_sigtimedwait", [ONLY_SIGCHLD, 0, AT_ONCE, SIGSET_BYTES]);
  // A siginfo begins with the signal's number, and its other 120 bytes land on the two spare steps.
  const siginfo = { step: "pass on", index: 1 };
  table.add("take a signal", "rt_sigtimedwait", [ALL_BUT_SIGCHLD, siginfo, AT_ONCE, SIGSET_BYTES], { onError: "reap" });
  table.label("pass on");
  table.attempt("kill", [PROGRAM, 0], "reap");
  for (let spare = 0; spare < 2; spare++) table.attempt("exit_group", [127]);
  table.label("end");
  report(EXIT_RECORD);
  table.attempt("exit_group", [0]);

  table.label("program");
  table.add("start the program under its init", "rt_sigprocmask", [SIG_SETMASK, NO_SIGNAL, 0, SIGSET_BYTES]);
  return startedStep;
}
