const ANYWHERE: Readonly<Record<string, string>> = {
  EACCES: "this user may not change that cgroup; run as root or in a delegated subtree",
  EPERM: "this needs privilege that the process lacks; run as root",
  EROFS: "the cgroup mount is read-only; mount it read-write",
  ENOENT: "the cgroup is gone or its controller was switched off; ensure() puts both back",
  ENODEV: "the cgroup is gone; ensure() puts it back",
  EMFILE: "this process is out of descriptors, and each group holds one; raise its NOFILE limit",
  ENOMEM: "the kernel is short of memory or of cgroup ids; see nr_dying_descendants in cgroup.stat",
  EINVAL: "the kernel rejects that value",
  ERANGE: "the value is outside the kernel's range",
};

/** By the end of a file's name, or by operation. The first match wins. */
const SPECIFIC: readonly (readonly [subject: RegExp, code: string, hint: string])[] = [
  [/^create$/, "EEXIST", "a group has that name already; open it or choose another"],
  [/^create$/, "EAGAIN", "an ancestor's cgroup.max.descendants or cgroup.max.depth is reached; raise it"],
  [/^remove$/, "EBUSY", "it still has a process or a child cgroup"],
  [/cgroup\.procs$/, "ESRCH", "no such process"],
  [/cgroup\.procs$/, "ENOSPC", "its cpuset has no CPU or no memory node; ensure() puts them back"],
  [/cgroup\.procs$/, "EBUSY", "a cgroup with controllers enabled for children takes no process; use a child"],
  [/cgroup\.procs$/, "EINVAL", "kernel threads cannot move, nor realtime ones into a cgroup with no realtime budget"],
  [/cgroup\.procs$/, "EACCES", "the process is outside the subtree delegated to this user; start it from inside"],
  [/subtree_control$/, "EBUSY", "the cgroup has processes of its own; move them to a child"],
  [/subtree_control$/, "EPERM", "a user cannot enable cpuset over a process with more privilege; start without one"],
  [/subtree_control$/, "EINVAL", "cpu cannot be enabled while a realtime process is outside the root cgroup"],
  [/(cpus|mems)$/, "EBUSY", "a child cpuset still uses some of what is taken away; `cgwarden migrate` narrows them"],
  [/(cpus|mems)$/, "ENOSPC", "a cpuset with processes cannot be emptied"],
  [/(cpus|mems)$/, "EACCES", "the set is not within its parent's, or the cgroup is not this user's"],
  [/(cpus|mems)$/, "EINVAL", "a CPU is offline, or an exclusive sibling has it"],
  [/limit_in_bytes$/, "EBUSY", "the group uses more than that and v1 could not reclaim it; choose a higher limit"],
  [/cfs_(quota|period)_us$/, "EINVAL", "v1 allows no quota above an ancestor's, or below a child's or its own burst"],
  [/cpu\.(weight|shares)$/, "EINVAL", "an idle group has no weight; give cpu.idle: false with it"],
  [/cpu\.(max|max\.burst|cfs_burst_us)$/, "EINVAL", "cpu.burstMicros may not be above the quota of one period"],
  [/\.pressure$/, "EINVAL", "without root, the window must be a multiple of 2 s"],
  [/(io\.max|_device)$/, "ENODEV", "there is no such whole disk; name the disk, not a partition (see lsblk)"],
  [/devices\.(allow|deny)$/, "EPERM", "this needs CAP_SYS_ADMIN, and the parent cgroup must allow the device"],
  [/devices\.(allow|deny)$/, "EINVAL", "v1 cannot switch between allowing and denying by default under child cgroups"],
];

/** The likely cause of an errno, and the way out. */
export function hintFor(operation: string, path: string, code: string): string | undefined {
  const match = SPECIFIC.find(([subject, errno]) => errno === code && (subject.test(operation) || subject.test(path)));
  return match?.[2] ?? ANYWHERE[code];
}
