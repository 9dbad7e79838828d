import { existsSync } from "node:fs";
import { shellQuote } from "../programs.ts";
import { boot } from "./context.ts";
import { sh } from "./processes.ts";

/** A blank 1 GiB block device, for io limits. */
export const scratchDisk = "/dev/vdb";

const loadExt4 = "grep -q ext4 /proc/filesystems || for m in /.guest/ext4/*; do busybox insmod $m || true; done";

/** Turns on 1 GiB of swap until this file ends. */
export async function enableSwap(): Promise<void> {
  await sh("grep -q /dev/vda /proc/swaps || { mkswap /dev/vda && swapon /dev/vda; }");
}

/** Mounts a new ext4 filesystem on `device`, which may be `scratchDisk` or a loop device. */
export async function mountDisk(device: string, folder: string): Promise<void> {
  await sh(`mke2fs -q -F -t ext4 -E nodiscard ${shellQuote(device)}`);
  await mount(device, folder);
}

/** A folder on a disk that outlives the reboots of a file with a `// boots:` header. */
export async function keptDir(): Promise<string> {
  const folder = "/mnt/kept";
  if (!existsSync(folder)) await (boot === 1 ? mountDisk : mount)("/dev/vdc", folder);
  return folder;
}

async function mount(device: string, folder: string): Promise<void> {
  await sh(`${loadExt4}; mkdir -p ${shellQuote(folder)}; mount -t ext4 ${shellQuote(device)} ${shellQuote(folder)}`);
}
