/** System call numbers, as [x86-64, arm64]. Only calls that both have are listed. */
const NUMBERS = {
  bind: [49, 200],
  bpf: [321, 280],
  capset: [126, 91],
  chdir: [80, 49],
  clone: [56, 220],
  clone3: [435, 435],
  close: [3, 57],
  dup3: [292, 24],
  epoll_create1: [291, 20],
  epoll_ctl: [233, 21],
  eventfd2: [290, 19],
  execve: [59, 221],
  exit_group: [231, 94],
  fcntl: [72, 25],
  flock: [73, 32],
  getsid: [124, 156],
  ioctl: [16, 29],
  kill: [62, 129],
  landlock_add_rule: [445, 445],
  landlock_create_ruleset: [444, 444],
  landlock_restrict_self: [446, 446],
  madvise: [28, 233],
  memfd_create: [319, 279],
  mkdirat: [258, 34],
  mknodat: [259, 33],
  mount: [165, 40],
  mount_setattr: [442, 442],
  openat: [257, 56],
  pidfd_open: [434, 434],
  pipe2: [293, 59],
  pivot_root: [155, 41],
  ppoll: [271, 73],
  prctl: [157, 167],
  pread64: [17, 67],
  prlimit64: [302, 261],
  read: [0, 63],
  recvmsg: [47, 212],
  rt_sigaction: [13, 134],
  rt_sigprocmask: [14, 135],
  rt_sigtimedwait: [128, 137],
  sched_setaffinity: [203, 122],
  sched_setscheduler: [144, 119],
  seccomp: [317, 277],
  sendmsg: [46, 211],
  sendto: [44, 206],
  setgroups: [116, 159],
  sethostname: [170, 161],
  setns: [308, 268],
  setpriority: [141, 140],
  setresgid: [119, 149],
  setresuid: [117, 147],
  setsid: [112, 157],
  signalfd4: [289, 74],
  socket: [41, 198],
  socketpair: [53, 199],
  splice: [275, 76],
  symlinkat: [266, 36],
  umask: [95, 166],
  umount2: [166, 39],
  unshare: [272, 97],
  wait4: [61, 260],
  write: [1, 64],
} as const satisfies Record<string, readonly [number, number]>;

export type SyscallName = keyof typeof NUMBERS;

const COLUMN = process.platform === "linux" ? ({ x64: 0, arm64: 1 } as const)[process.arch as string] : undefined;

/** The number of a system call on this machine. */
export function syscallNumber(name: SyscallName): number {
  if (COLUMN === undefined) {
    const message = `cgwarden needs Linux on x86-64 or arm64, and this is ${process.platform} on ${process.arch}`;
    throw Object.assign(new Error(message), { code: "ENOSYS" });
  }
  return NUMBERS[name][COLUMN];
}
