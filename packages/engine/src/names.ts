import { InvalidInputError } from "@cgwarden/core";

/** A file name has 255 bytes, and v2 adds `.scope`. */
const LONGEST_NAME_BYTES = 249;
const LONGEST_PARENT_BYTES = 2048;
const CONTROL_FILE =
  /^(tasks|notify_on_release|release_agent|(cgroup|cpu|cpuacct|cpuset|memory|pids|io|blkio|devices|freezer|hugetlb)\..*)$/;

function nameProblem(name: string): string | undefined {
  if (name === "") return "it is empty";
  if (name.includes("/")) return "it contains a slash";
  if (name === "." || name.includes("..")) return 'it is "." or contains ".."';
  if (/[\p{Cc}\p{Cs}]/u.test(name)) return "it contains a control character or broken Unicode";
  if (Buffer.byteLength(name) > LONGEST_NAME_BYTES) return `it is longer than ${LONGEST_NAME_BYTES} bytes`;
  if (CONTROL_FILE.test(name)) return "the kernel uses that name for a control file";
  return undefined;
}

/** One rule for both versions, so that a name which works on one host works on all. */
export function checkGroupName(name: string): void {
  const problem = typeof name === "string" ? nameProblem(name) : "expected a string";
  if (problem) throw new InvalidInputError("group name", name, problem);
}

export interface ParentPath {
  /** `/a` starts at the mount, `./a` at this process's cgroup, and `a` at the first of the two that is writable. */
  readonly from: "mount" | "own" | "either";
  readonly segments: readonly string[];
}

export function parseParent(parent: string): ParentPath {
  const refuse = (problem: string): never => {
    throw new InvalidInputError("cgroup parent", parent, problem);
  };
  if (typeof parent !== "string") refuse("expected a string");
  if (Buffer.byteLength(parent) > LONGEST_PARENT_BYTES) refuse(`it is longer than ${LONGEST_PARENT_BYTES} bytes`);
  if (/^\/?sys\/fs\/cgroup(\/|$)/.test(parent)) refuse('leave the mount point out, as in "nomad.slice"');
  const from = parent.startsWith("/") ? "mount" : parent.startsWith("./") ? "own" : "either";
  const segments = (from === "own" ? parent.slice(2) : parent).split("/").filter((segment) => segment !== "");
  if (segments.length === 0) refuse('name a cgroup below the root, such as "nomad.slice"');
  for (const segment of segments) {
    const problem = nameProblem(segment);
    if (problem) refuse(problem);
  }
  return { from, segments };
}
