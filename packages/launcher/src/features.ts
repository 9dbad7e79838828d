import { readFileSync } from "node:fs";
import { constants } from "node:os";
import { trySyscall } from "@cgwarden/linux";
import { CLONE_INTO_CGROUP, CLONE_THREAD, PR_CAPBSET_READ } from "./constants.ts";
import { struct64 } from "./table.ts";

// Each probe is a call that a kernel with the feature refuses as invalid. An old kernel or a seccomp profile answers
// ENOSYS, E2BIG or EPERM instead.
const INVALID = -constants.errno.EINVAL;

/** Linux 5.7. */
export const canCloneIntoCgroup = once(() => {
  const args = cloneArguments(CLONE_INTO_CGROUP + CLONE_THREAD, 1);
  return trySyscall("clone3", args, args.length) === INVALID;
});

/** Linux 5.12. */
export const canSetMountAttributes = once(() => trySyscall("mount_setattr", -1, 0, -1, 0, 0) === INVALID);

export const lastCapability = once(() => Number(readFileSync("/proc/sys/kernel/cap_last_cap", "utf8")));

/** The numbers in our bounding set, which is smaller than the kernel's in a container. */
export const ownCapabilities = once(() =>
  Array.from({ length: lastCapability() + 1 }, (_, number) => number).filter(
    (number) => trySyscall("prctl", PR_CAPBSET_READ, number) === 1,
  ),
);

/** `struct clone_args`. Its exit signal stays 0, since `CLONE_PARENT` takes the spawner's, which is SIGCHLD. */
export function cloneArguments(flags: number, cgroupDescriptor: number): Uint8Array {
  return struct64(flags, 0, 0, 0, 0, 0, 0, 0, 0, 0, cgroupDescriptor);
}

function once<T>(probe: () => T): () => T {
  let answer: T | undefined;
  return () => (answer ??= probe());
}
