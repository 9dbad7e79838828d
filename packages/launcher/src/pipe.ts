import { syscall } from "@cgwarden/linux";
import { O_CLOEXEC } from "./constants.ts";

const ends = new Int32Array(2);
const endBytes = new Uint8Array(ends.buffer);

export function openPipe(): { readEnd: number; writeEnd: number } {
  syscall("pipe2", endBytes, O_CLOEXEC);
  return { readEnd: ends[0] as number, writeEnd: ends[1] as number };
}
