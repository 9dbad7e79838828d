import { closeSync, constants, fstatSync, openSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { syscall } from "@cgwarden/linux";

const MS_NOSUID_NODEV_NOEXEC = 2 | 4 | 8;
const MNT_DETACH = 2;
const UMOUNT_NOFOLLOW = 8;

/** Puts a tmpfs with the same owner and mode on `directory`, unless one is there. */
export function mountSecrets(directory: string, sizeMB: number): void {
  // By descriptor, since the task's user can swap the folder for a symlink.
  const descriptor = openSync(directory, constants.O_RDONLY | constants.O_DIRECTORY | constants.O_NOFOLLOW);
  try {
    const { dev, uid, gid, mode } = fstatSync(descriptor);
    if (dev !== statSync(dirname(directory)).dev) return;
    const options = `size=${sizeMB}m,uid=${uid},gid=${gid},mode=${(mode & 0o7777).toString(8)}`;
    syscall("mount", "tmpfs", `/proc/self/fd/${descriptor}`, "tmpfs", MS_NOSUID_NODEV_NOEXEC, options);
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    const hint = code === "EPERM" ? ": the exec driver needs root" : "";
    throw Object.assign(new Error(`cannot mount a tmpfs on ${directory}${hint} (${code})`, { cause }), { code });
  } finally {
    closeSync(descriptor);
  }
}

export function unmountSecrets(directory: string): void {
  try {
    // Asking first keeps this quiet for a user who may not unmount anything.
    if (statSync(directory).dev === statSync(dirname(directory)).dev) return;
    syscall("umount2", directory, MNT_DETACH | UMOUNT_NOFOLLOW);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code !== "ENOENT" && code !== "EINVAL") throw error;
  }
}
