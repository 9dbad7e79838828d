import { createHash } from "node:crypto";

const LONGEST_NAME = 150;

/** A task's folder and the stem of its log files: its own name, unless that could lead elsewhere. */
export function folderName(task: string): string {
  return escapeName(task, /[/%\p{Cc}]|^\.(?=\.?$)|^a(?=lloc$)/gu);
}

/** `<alloc>.<task>`, in characters that any cgroup or file name may have. */
export function cgroupName(allocationId: string, task: string): string {
  return `${allocationId}.${escapeName(task, /[^\w.-]|(?<=^|\.)\./gu)}`;
}

/** Unique to one run of a task, and safe as a file name. */
export function runId(allocationId: string, task: string, run: number): string {
  return `${cgroupName(allocationId, task)}.${run}`;
}

export function cgroupNameOfRun(id: string): string {
  return id.slice(0, id.lastIndexOf("."));
}

/** Percent-encodes what `unsafe` matches. Different names stay different. */
function escapeName(name: string, unsafe: RegExp): string {
  const escaped = name.replace(unsafe, (text) => Buffer.from(text).toString("hex").replace(/../g, "%$&"));
  if (Buffer.byteLength(escaped) <= LONGEST_NAME) return escaped;
  return `${[...escaped].slice(0, 24).join("")}%%${createHash("sha256").update(name).digest("hex").slice(0, 32)}`;
}
