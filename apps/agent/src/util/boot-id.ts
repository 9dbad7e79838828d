import { readFileSync } from "node:fs";

/** Differs after each reboot. */
export function readBootId(): string {
  return readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim();
}
