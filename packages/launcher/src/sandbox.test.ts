import { constants, tmpdir } from "node:os";
import { text } from "node:stream/consumers";
import { syscallNumber } from "@cgwarden/linux";
import { expect, test } from "vitest";
import { launch } from "./index.ts";
import { compileFilter } from "./seccomp/filter.ts";
import { ARM64, COMMON, X64 } from "./seccomp/syscall-names.ts";

const { SIGTERM, SIGUSR1, SIGSYS } = constants.signals;
const EVERY_CALL = `${X64} ${ARM64} ${COMMON}`.split(/\s+/).filter((name) => name !== "-");

async function shell(script, options) {
  const child = await launch(["sh", "-c", `exec 2>&1; ${script}`], {
    stdio: ["ignore", "pipe", "ignore"],
    cwd: tmpdir(),
    ...options,
  });
  return [await text(child.stdout), await child.exited];
}

test.each([
  [{ namespace: ["pid"] }, "did you mean namespaces"],
  [{ usr: "nobody" }, "did you mean user"],
  [{ no_new_privileges: true }, "did you mean noNewPrivileges"],
  [{ cgroups: {} }, "did you mean cgroup"],
  [{ chroot: "/x" }, "did you mean root"],
  [{ root: { binds: [{ source: "/usr", writeable: true }] } }, "did you mean writable"],
  [{ namespaces: ["net"] }, "none of pid, ipc, mount, network, uts"],
  [{ join: { pid: 1, namespaces: ["user"] } }, 'join.namespaces has "user"'],
  [{ user: "nobody", uid: 1 }, "not both"],
  [{ uid: -1 }, "not valid"],
  [{ uid: "1000" }, "not valid"],
  [{ hostname: "x" }, "would rename the host"],
  [{ init: true }, '"pid"'],
  [{ timeout: -1 }, "timeout"],
  [{ killSignal: "TERM" }, "not a signal"],
  [{ seccomp: { deny: ["mkdri"] } }, "not a system call"],
  [{ seccomp: { allow: [], deny: [] } }, "one list"],
])("%j is refused", async (options, message) => {
  await expect(launch(["true"], options)).rejects.toThrow(message);
});

test("a key that is nothing like an option is let pass, as it always was", async () => {
  expect(await shell("echo ran", { label: "x", detached: true })).toEqual(["ran\n", { code: 0 }]);
});

test("a timeout and an abort each send the signal, and an earlier abort starts nothing", async () => {
  expect(await (await launch(["sleep", "100"], { timeout: 20 })).exited).toEqual({ signal: SIGTERM });
  const controller = new AbortController();
  const child = await launch(["sleep", "100"], { signal: controller.signal, killSignal: "SIGUSR1" });
  controller.abort();
  expect(await child.exited).toEqual({ signal: SIGUSR1 });
  await expect(launch(["true"], { signal: controller.signal })).rejects.toMatchObject({ code: "ABORT_ERR" });
});

test.each([
  [{ deny: ["uname"] }, /not permitted/],
  [{ deny: ["uname"], action: "ENOSYS" }, /not implemented/],
  [{ allow: EVERY_CALL.filter((name) => name !== "uname") }, /not permitted/],
])("filter %# refuses the one call", async (seccomp, refusal) => {
  expect((await shell("uname; echo on", { seccomp, env: { PATH: process.env.PATH } }))[0]).toMatch(
    new RegExp(`${refusal.source}\\non`),
  );
});

test("a filter may kill, and may forbid the very calls that start the program", async () => {
  const killing = await launch(["uname"], {
    seccomp: { deny: ["uname"], action: "kill" },
    rlimits: { core: { soft: 0, hard: 0 } },
  });
  expect(await killing.exited).toEqual({ signal: SIGSYS });
  expect((await shell("echo started; exec /bin/true", { seccomp: { deny: ["execve"] } }))[0]).toMatch(
    /started\n.*not permitted/,
  );
  await expect(launch(["/no/such"], { seccomp: { allow: [] } })).rejects.toMatchObject({ code: "ENOENT" });
});

test.each(["read", "openat", "ppoll", "seccomp", "clone3", "landlock_restrict_self"])(
  "%s has this machine's number",
  (name) => {
    const words = new Uint32Array(compileFilter({ deny: [name] }).program.bytes.buffer);
    expect(words.at(-5)).toBe(syscallNumber(name));
  },
);
