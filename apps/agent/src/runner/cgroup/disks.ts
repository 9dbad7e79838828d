import { existsSync, statSync } from "node:fs";
import { UserError } from "../../model/errors.ts";

/** The numbers of the whole disk that `io_limit` names by path or as `major:minor`. */
export function findDisk(device: string): { major: number; minor: number } {
  const numbers = /^(\d+):(\d+)$/.exec(device);
  const disk = numbers ? { major: Number(numbers[1]), minor: Number(numbers[2]) } : deviceNumbers(device);
  if (existsSync(`/sys/dev/block/${disk.major}:${disk.minor}/partition`)) {
    throw new UserError(`io_limit device ${device} is a partition; the kernel limits only whole disks`);
  }
  return disk;
}

function deviceNumbers(path: string): { major: number; minor: number } {
  const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
  if (!stats?.isBlockDevice()) throw new UserError(`io_limit device ${path} is not a block device on this host`);
  // Linux keeps the minor's low byte below the major's 12 bits, and the rest of it above them.
  const { rdev } = stats;
  return { major: Number((rdev >> 8n) & 0xfffn), minor: Number((rdev & 0xffn) | ((rdev >> 12n) & 0xfff00n)) };
}
