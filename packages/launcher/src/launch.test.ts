import {
  chmodSync,
  closeSync,
  constants,
  mkdtempSync,
  openSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { launch, lookupUser } from "./index.ts";

const directory = realpathSync(mkdtempSync(join(tmpdir(), "launch-")));
afterAll(() => rmSync(directory, { recursive: true }));

async function outputOf(argv, options = {}) {
  const child = await launch(argv, { stdio: ["ignore", "pipe", "inherit"], ...options });
  const output = await text(child.stdout);
  expect(await child.exited).toEqual({ code: 0 });
  return output;
}

function script(name, content, mode = 0o755) {
  const path = join(directory, name);
  writeFileSync(path, content);
  chmodSync(path, mode);
  return path;
}

function ownChildren() {
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        const [, name, parent] = readFileSync(`/proc/${pid}/stat`, "utf8").match(/\((.*)\) . (\d+)/);
        return Number(parent) === process.pid ? [{ pid: Number(pid), name }] : [];
      } catch {
        return [];
      }
    });
}

test("the program is our own child and leads a new session", async () => {
  const [pid, , , parent, group, session] = (await outputOf(["cat", "/proc/self/stat"])).split(" ");
  expect([parent, group, session]).toEqual([`${process.pid}`, pid, pid]);
});

test("an exit code and a fatal signal are told apart", async () => {
  expect(await (await launch(["sh", "-c", "exit 137"])).exited).toEqual({ code: 137 });
  const child = await launch(["sleep", "60"]);
  child.kill("SIGKILL");
  expect(await child.exited).toEqual({ signal: 9 });
  child.kill();
});

test("arguments and variables arrive byte for byte", async () => {
  const word = fc.string({ unit: "binary" }).filter((value) => !value.includes("\0"));
  const property = fc.asyncProperty(fc.array(word), word, async (words, value) => {
    const argv = ["/bin/sh", "-c", 'printf "%s\\0" "$V" "$@"', "sh", ...words];
    expect((await outputOf(argv, { env: { V: value } })).split("\0").slice(0, -1)).toEqual([value, ...words]);
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});

test("the environment is exactly the one given, and may be large", async () => {
  expect(await outputOf(["env"], { env: {} })).toBe("");
  const env = Object.fromEntries(Array.from({ length: 10 }, (_, index) => [`V${index}`, "x".repeat(100_000)]));
  expect(await outputOf(["env"], { env })).toHaveLength(10 * 100_004);
});

test("no descriptor and no ignored or blocked signal is inherited", async () => {
  // `ls` opens the folder as 3.
  expect(await outputOf(["ls", "/proc/self/fd"])).toBe("0\n1\n2\n3\n");
  expect(await outputOf(["cat", "/proc/self/status"])).toMatch(/SigBlk:\s0+\nSigIgn:\s0+\n/);
});

test("a non-blocking descriptor reaches the program as a blocking one", async () => {
  const input = openSync("/dev/null", constants.O_RDONLY | constants.O_NONBLOCK);
  const info = await outputOf(["cat", "/proc/self/fdinfo/0"], { stdio: [input, "pipe", "ignore"] });
  closeSync(input);
  expect(Number.parseInt(info.match(/flags:\s+(\d+)/)[1], 8) & constants.O_NONBLOCK).toBe(0);
});

test("the working directory and the OOM score are set", async () => {
  const output = await outputOf(["sh", "-c", "pwd; cat /proc/self/oom_score_adj"], {
    cwd: directory,
    oomScoreAdj: 900,
  });
  expect(output).toBe(`${directory}\n900\n`);
});

test("the search passes over a file that is not executable", async () => {
  script("echo", "", 0o644);
  expect(await outputOf(["echo", "hi"], { env: { PATH: `${directory}:/bin:/usr/bin` } })).toBe("hi\n");
});

test.each([
  ["a missing command", () => [["nope"], { env: { PATH: "/a:/b" } }], "ENOENT", "cannot run nope: not found in /a:/b"],
  ["a missing path", () => [["/no/such"]], "ENOENT", "cannot run /no/such: no such file"],
  ["a file that is not executable", () => [[script("plain", "", 0o644)]], "EACCES", "not an executable file"],
  ["a script with no #!", () => [[script("bare", "true\n")]], "ENOEXEC", "needs #!"],
  ["a script saved with CRLF", () => [[script("crlf", "#!/bin/sh\r\n")]], "ENOENT", "CRLF"],
  ["a missing directory", () => [["true"], { cwd: "/no/such" }], "ENOENT", "working directory /no/such"],
  ["an unknown user", () => [["true"], { user: "no-such-user" }], "EINVAL", 'no user "no-such-user"'],
  ["the uid that means no change", () => [["true"], { user: { uid: -1, gid: 1 } }], "EINVAL", "not valid"],
  ["an unknown capability", () => [["true"], { capabilities: ["fly"] }], "EINVAL", '"fly" is not a capability'],
  ["no command", () => [[]], "EINVAL", "empty"],
  ["a NUL in an argument", () => [["echo", "a\0b"]], "EINVAL", "NUL"],
  ["= in a variable's name", () => [["true"], { env: { "A=B": "c" } }], "EINVAL", '"A=B"'],
  ["one huge argument", () => [["/bin/echo", "x".repeat(3e6)]], "E2BIG", "too long"],
  ["arguments past any limit", () => [["/bin/echo", "x".repeat(9e6)]], "E2BIG", "too long"],
  ["a closed descriptor", () => [["true"], { stdio: 987 }], "EBADF", "EBADF"],
  [
    "a cgroup that is gone",
    () => [["true"], { cgroup: { membership: { version: 2, directory: join(directory, "gone") } } }],
    "ENOENT",
    "cannot join the cgroup",
  ],
])("%s is an error that says so, and leaves no process", async (_name, build, code, message) => {
  await expect(launch(...build())).rejects.toMatchObject({ code, message: expect.stringContaining(message) });
  expect(ownChildren().filter(({ name }) => name !== "cgwarden-spawn")).toEqual([]);
});

test("a burst of starts shares one helper and leaks no descriptor", async () => {
  await outputOf(["true"], { stdio: ["ignore", "pipe", "ignore"] });
  const before = readdirSync("/proc/self/fd").length;
  const children = await Promise.all(Array.from({ length: 200 }, (_, code) => launch(["sh", "-c", `exit ${code}`])));
  const exits = await Promise.all(children.map((child) => child.exited));
  expect(exits).toEqual(exits.map((_, code) => ({ code })));
  expect(readdirSync("/proc/self/fd").length).toBeLessThanOrEqual(before);
  expect(ownChildren().map(({ name }) => name)).toEqual(["cgwarden-spawn"]);
});

test("a killed helper is replaced, and its tasks are unharmed", async () => {
  const child = await launch(["cat"], { stdio: "pipe" });
  process.kill(ownChildren().find(({ name }) => name === "cgwarden-spawn").pid, "SIGKILL");
  expect(await outputOf(["echo", "again"])).toBe("again\n");
  child.stdin.end("alive");
  expect(await text(child.stdout)).toBe("alive");
});

test("a terminal has a size, follows a resize and turns Ctrl-C into a signal", async () => {
  const child = await launch(["sh", "-c", "stty size; read line; stty size; exec cat"], {
    stdio: { rows: 24, columns: 99 },
  });
  let screen = "";
  child.terminal.on("data", (chunk) => {
    screen += chunk;
  });
  await expect.poll(() => screen, { timeout: 20_000 }).toContain("24 99");
  child.terminal.resize({ rows: 50, columns: 132 });
  child.terminal.write("\nechoed\n");
  await expect.poll(() => screen, { timeout: 20_000 }).toMatch(/50 132\r\nechoed/);
  child.terminal.write("\x03");
  expect(await child.exited).toEqual({ signal: 2 });
  await expect.poll(() => child.terminal.destroyed, { timeout: 20_000 }).toBe(true);
});

test("typing at a program that does not read blocks nothing", async () => {
  const child = await launch(["sleep", "60"], { stdio: { rows: 24, columns: 80 } });
  child.terminal.resume().write("line\n".repeat(200_000));
  expect(await outputOf(["echo", "free"])).toBe("free\n");
  child.kill();
  await expect.poll(() => child.terminal.destroyed, { timeout: 20_000 }).toBe(true);
});

test("users are found by name or number, with or without a group", async () => {
  expect(await lookupUser("root")).toMatchObject({ uid: 0, gid: 0, name: "root" });
  expect(await lookupUser("0:54321")).toMatchObject({ uid: 0, gid: 54321, name: "root" });
  expect(await lookupUser("54321")).toEqual({ uid: 54321, gid: 54321, groups: [54321] });
  for (const spec of ["", "+0", "-1", "4294967295", "root:no-such-group", "root:", "a:b:c"]) {
    await expect(lookupUser(spec), spec).rejects.toThrow("this host has no");
  }
});

test("a receipt is appended before the program runs, and not when the launch fails earlier", async () => {
  const receipt = { path: join(directory, "receipt"), text: " läuft" };
  await expect(launch(["true"], { receipt })).rejects.toThrow(/cannot open the receipt .*does not exist/);
  writeFileSync(receipt.path, "it");
  await expect(launch(["true"], { receipt, cwd: "/no/such" })).rejects.toThrow("working directory");
  const child = await launch(["sh", "-c", 'cat "$0"; test ! -e /proc/$$/fd/3', receipt.path], {
    receipt,
    stdio: "pipe",
  });
  expect([await text(child.stdout), await child.exited]).toEqual(["it läuft", { code: 0 }]);
});

test("rlimits are set, and a wrong one is refused by name", async () => {
  const rlimits = { nofile: { soft: 100, hard: 200 }, core: { soft: 0, hard: 0 } };
  expect(await outputOf(["sh", "-c", "ulimit -Sn; ulimit -Hn; ulimit -Hc"], { rlimits })).toBe("100\n200\n0\n");
  await expect(launch(["true"], { rlimits: { files: rlimits.nofile } })).rejects.toThrow(/rlimit files must be one of/);
  await expect(launch(["true"], { rlimits: { nofile: { soft: 2, hard: 1 } } })).rejects.toThrow(
    /nofile to 2:1.*EINVAL/,
  );
});
