import { constants } from "node:os";
import { LaunchError } from "./errors.ts";
import type { LaunchOptions } from "./options.ts";

const words = (text: string): string[] => text.split(/\s+/);
const OPTIONS =
  words(`cgroup user uid gid env cwd searchPath stdio oomScoreAdj rlimits namespaces hostname init root join
  joinFiles capabilities confineTracing noNewPrivileges seccomp signal timeout killSignal receipt`);
const NAMESPACES = words("pid ipc mount network uts");
/** Other programs' words for our options. */
const SYNONYMS: Readonly<Record<string, string>> = {
  username: "user",
  userid: "uid",
  group: "gid",
  groups: "user",
  chroot: "root",
  caps: "capabilities",
  nonewprivs: "noNewPrivileges",
  timeoutms: "timeout",
  readonly: "writable",
};
const LONGEST_HOSTNAME_BYTES = 64;

function refuse(problem: string): never {
  throw new LaunchError(problem, { code: "EINVAL" });
}

/** Whether one turns into the other by at most `edits` changed, added, dropped or swapped letters. */
function isNear(a: string, b: string, edits: number): boolean {
  if (a === b) return true;
  if (edits === 0 || Math.abs(a.length - b.length) > edits) return false;
  if (a[0] === b[0]) return isNear(a.slice(1), b.slice(1), edits);
  const [restOfA, restOfB] = [a.slice(1), b.slice(1)];
  const tries = [
    [restOfA, restOfB],
    [restOfA, b],
    [a, restOfB],
    [`${a[1]}${a[0]}${a.slice(2)}`, b],
  ] as const;
  return tries.some(([one, other]) => isNear(one, other, edits - 1));
}

/** A key that is nothing like ours is let pass, since callers hand over objects with more in them. */
function refuseNearMisses(what: string, object: object, known: readonly string[]): void {
  for (const [key, value] of Object.entries(object)) {
    if (value === undefined || known.includes(key)) continue;
    const plain = key.toLowerCase().replace(/[-_]/g, "");
    const meant = known.find(
      (name) => SYNONYMS[plain] === name || isNear(plain, name.toLowerCase(), name.length > 6 ? 2 : 1),
    );
    if (meant) refuse(`${JSON.stringify(key)} is not ${what}; did you mean ${meant}?`);
  }
}

function checkNamespaces(option: string, names: readonly string[], known = NAMESPACES): void {
  if (!Array.isArray(names)) refuse(`${option} must be a list`);
  for (const name of names)
    if (!known.includes(name)) refuse(`${option} has ${JSON.stringify(name)}, which is none of ${known.join(", ")}`);
}

/** Throws for what would otherwise be ignored, leaving the program with more than was meant. */
export function checkLaunchOptions(options: LaunchOptions): void {
  const { namespaces = [], join, joinFiles = {}, root, hostname, seccomp, timeout = 0, killSignal } = options;
  refuseNearMisses("an option", options, OPTIONS);
  if (root) refuseNearMisses("a field of root", root, ["binds", "hidden"]);
  for (const bind of root?.binds ?? [])
    refuseNearMisses("a field of a bind", bind, words("source target writable noFollow overlay"));
  checkNamespaces("namespaces", namespaces);
  if (join) checkNamespaces("join.namespaces", join.namespaces);
  checkNamespaces("joinFiles", Object.keys(joinFiles), ["network", "uts", "ipc"]);
  if (options.user !== undefined && (options.uid ?? options.gid) !== undefined)
    refuse("give user, or uid and gid, not both");
  if (options.init && !namespaces.includes("pid")) refuse('init needs namespaces to have "pid"');
  if (hostname !== undefined) {
    if (!namespaces.includes("uts")) refuse('hostname needs namespaces to have "uts", or it would rename the host');
    if (hostname.includes("\0") || Buffer.byteLength(hostname) > LONGEST_HOSTNAME_BYTES)
      refuse(`hostname must be text of at most ${LONGEST_HOSTNAME_BYTES} bytes`);
  }
  if (!(Number.isFinite(timeout) && timeout >= 0)) refuse(`timeout is ${timeout}, and must be milliseconds from 0 up`);
  const isSignal =
    typeof killSignal === "number"
      ? Number.isInteger(killSignal) && killSignal >= 1 && killSignal <= 64
      : Object.hasOwn(constants.signals, killSignal ?? "SIGTERM");
  if (!isSignal) refuse(`killSignal ${JSON.stringify(killSignal)} is not a signal`);
  if (seccomp !== undefined) {
    const { action = "EPERM", ...lists } = seccomp;
    const [[key, names] = [], ...more] = Object.entries(lists);
    if ((key !== "allow" && key !== "deny") || !Array.isArray(names) || more.length > 0)
      refuse("seccomp needs one list, allow or deny, and at most an action beside it");
    if (!["EPERM", "ENOSYS", "kill"].includes(action)) refuse("seccomp's action must be EPERM, ENOSYS or kill");
  }
  if (options.signal?.aborted)
    throw new LaunchError("the launch was aborted", { code: "ABORT_ERR", cause: options.signal.reason });
}
