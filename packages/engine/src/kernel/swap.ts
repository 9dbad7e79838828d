import type { Cgroupfs } from "./cgroupfs.ts";

/** Without swap, every swap limit holds by itself. */
export function hostHasSwap(fs: Cgroupfs): boolean {
  return /^SwapTotal:\s*[1-9]/m.test(fs.readIfPresent("/proc/meminfo") ?? "");
}

export const NO_SWAP_ACCOUNTING = "this host has swap but does not account for it; boot with swapaccount=1, or swapoff";
