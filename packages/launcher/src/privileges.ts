import type { LaunchOptions, UserIds } from "@cgwarden/core/launch";
import { LaunchError } from "@cgwarden/core/launch";
import {
  AT_FDCWD,
  O_CLOEXEC,
  O_RDONLY,
  PR_CAP_AMBIENT,
  PR_CAP_AMBIENT_RAISE,
  PR_CAPBSET_DROP,
  PR_SET_KEEPCAPS,
  PR_SET_NO_NEW_PRIVS,
} from "./constants.ts";
import { lastCapability, ownCapabilities } from "./features.ts";
import { DESCRIPTOR } from "./spawner-image.ts";
import { struct32, struct64, type Table } from "./table.ts";

/** In the kernel's order: a name's index is its number. */
const CAPABILITIES = `chown dac_override dac_read_search fowner fsetid kill setgid setuid setpcap linux_immutable
  net_bind_service net_broadcast net_admin net_raw ipc_lock ipc_owner sys_module sys_rawio sys_chroot sys_ptrace
  sys_pacct sys_admin sys_boot sys_nice sys_resource sys_time sys_tty_config mknod lease audit_write audit_control
  setfcap mac_override mac_admin syslog wake_alarm block_suspend audit_read perfmon bpf checkpoint_restore`.split(
  /\s+/,
);
const CAPABILITY_VERSION_3 = 0x20080522;
const LANDLOCK_ACCESS_FS_REFER = 1 << 13;
const LANDLOCK_RULE_PATH_BENEATH = 1;

export function dropPrivileges(table: Table, user: UserIds | undefined, options: LaunchOptions): void {
  if (options.noNewPrivileges || options.seccomp) table.add("forbid new privileges", "prctl", [PR_SET_NO_NEW_PRIVS, 1]);
  if (options.confineTracing) confineTracing(table);
  const kept = options.capabilities && capabilityNumbers(options.capabilities);
  if (kept !== undefined) {
    for (let number = 0; number <= lastCapability(); number++) {
      if (!kept.includes(number)) table.add("drop capabilities", "prctl", [PR_CAPBSET_DROP, number]);
    }
    table.add("keep capabilities", "prctl", [PR_SET_KEEPCAPS, 1]);
  }
  if (user !== undefined) becomeUser(table, user);
  if (kept !== undefined) grant(table, kept);
}

/** Any Landlock domain confines tracing. This one governs a single right, and grants it everywhere. */
function confineTracing(table: Table): void {
  const purpose = "keep the program from reaching into other processes";
  const [ruleset, root] = [DESCRIPTOR.scratch, DESCRIPTOR.scratch + 1];
  table.add(purpose, "landlock_create_ruleset", [struct64(LANDLOCK_ACCESS_FS_REFER), 8, 0]);
  table.add(purpose, "openat", [AT_FDCWD, "/", O_RDONLY | O_CLOEXEC]);
  table.add(purpose, "landlock_add_rule", [
    ruleset,
    LANDLOCK_RULE_PATH_BENEATH,
    struct64(LANDLOCK_ACCESS_FS_REFER, root),
    0,
  ]);
  table.add(purpose, "landlock_restrict_self", [ruleset, 0]);
}

function becomeUser(table: Table, { uid, gid, groups = [] }: UserIds): void {
  // Only root may set groups, even to what they are already.
  if (uid !== 0 && uid === process.geteuid?.() && gid === process.getegid?.()) return;
  const purpose = `become user ${uid}`;
  table.add(purpose, "setgroups", [groups.length, struct32(groups)]);
  table.add(purpose, "setresgid", [gid, gid, gid]);
  table.add(purpose, "setresuid", [uid, uid, uid]);
}

/** Only ambient capabilities survive `execve` for a user other than root, and those must be inheritable. */
function grant(table: Table, numbers: readonly number[]): void {
  const word = (index: number): number =>
    numbers.reduce((mask, number) => (number >> 5 === index ? mask | (1 << number) : mask), 0);
  const [low, high] = [word(0), word(1)];
  const sets = struct32([low, low, low, high, high, high]);
  table.add("set capabilities", "capset", [struct32([CAPABILITY_VERSION_3, 0]), sets]);
  for (const number of numbers) {
    table.add(`grant the capability ${CAPABILITIES[number] ?? number}`, "prctl", [
      PR_CAP_AMBIENT,
      PR_CAP_AMBIENT_RAISE,
      number,
    ]);
  }
}

/** Leaves out those that are newer than this kernel, which asks nobody for them. */
function capabilityNumbers(names: readonly string[]): number[] {
  if (names.includes("all")) return ownCapabilities();
  const numbers = names.map((name) => {
    const number = CAPABILITIES.indexOf(name.toLowerCase().replace(/^cap_/, ""));
    if (number < 0) throw new LaunchError(`${JSON.stringify(name)} is not a capability`, { code: "EINVAL" });
    return number;
  });
  return numbers.filter((number) => number <= lastCapability());
}
