// ci: v2
// full: v1
import assert from "node:assert/strict";
import { chownSync, mkdirSync, readFileSync, rmSync, statfsSync, symlinkSync, writeFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { sh, tempDir, waitFor } from "@cgwarden/vm/guest";
import { LocalHost } from "../src/keeper/host/local-host.ts";
import type { Isolation, TaskLaunch } from "../src/ports/task-host.ts";

const TMPFS_MAGIC = 0x01021994;
const NOBODY = 65534;
const host = new LocalHost();
const notices: string[] = [];
host.onNotice((_id, message) => notices.push(message));
let runs = 0;

/** An allocation's folders as the runner makes them, inside a data folder that a bind covers. */
function allocation(overrides: Partial<Isolation> = {}) {
  const outer = tempDir();
  const data = `${outer}/data`;
  const [taskDirectory, sharedDirectory] = [`${data}/task`, `${data}/alloc`];
  for (const path of [taskDirectory, `${taskDirectory}/local`, `${taskDirectory}/secrets`, `${sharedDirectory}/logs`]) {
    mkdirSync(path, { recursive: true });
    chownSync(path, NOBODY, NOBODY);
  }
  writeFileSync(`${data}/token`, "the token", { mode: 0o600 });
  const isolation: Isolation = {
    taskDirectory,
    sharedDirectory,
    readOnlyBinds: { "/usr": "/usr", "/no/such": "/absent", [outer]: "/host" },
    hidden: [data],
    privatePids: true,
    privateIpc: true,
    capabilities: ["dac_override"],
    ...overrides,
  };
  const logs = { directory: `${sharedDirectory}/logs`, name: "t", maxFiles: 2, maxFileBytes: 2 ** 20 };
  const launch = (script: string): TaskLaunch => {
    const argv = ["busybox", "sh", "-c", `exec 2>&1; ${script}`];
    return { id: `run${++runs}`, argv, searchFirst: [], env: {}, cwd: "/", user: "nobody", logs, isolation };
  };
  const output = (): string => readFileSync(`${logs.directory}/t.stdout.0`, "utf8").trim();
  const run = async (script: string): Promise<string> => {
    await (await host.start(launch(script))).exited;
    return output();
  };
  return { data, taskDirectory, logs, launch, output, run };
}

test("an isolated task sees its own folders and files, as nobody, and not the data folder", async () => {
  const { taskDirectory, run } = allocation();
  writeFileSync(`${taskDirectory}/rendered.conf`, "rendered");
  const output = await run(
    "echo $$ $USER $(id -u) /* /host/data/* >/dev/stdout; cat rendered.conf; echo kept >/local/x",
  );
  assert.equal(
    output,
    "1 nobody 65534 /alloc /dev /host /local /proc /rendered.conf /secrets /sys /usr /host/data/*\nrendered",
  );
  assert.equal(readFileSync(`${taskDirectory}/local/x`, "utf8"), "kept\n");
});

test("a symlink left in the task's folder brings nothing of the host's in", async () => {
  const { data, taskDirectory, run } = allocation();
  rmSync(`${taskDirectory}/local`, { recursive: true });
  symlinkSync(data, `${taskDirectory}/local`);
  assert.match(await run("cat /local/token"), /No such file/);
  rmSync(`${taskDirectory}/secrets`, { recursive: true });
  symlinkSync(data, `${taskDirectory}/secrets`);
  await assert.rejects(host.mountSecrets(`${taskDirectory}/secrets`, 1), { code: /ENOTDIR|ELOOP/ });
});

test("files that the root's own folders would hide fail the start instead of going missing", async () => {
  const { taskDirectory, run } = allocation();
  mkdirSync(`${taskDirectory}/dev`);
  await assert.rejects(run("true"), /would hide the task's "dev"/);
});

test("secrets are on one tmpfs, shared with the task, and gone once unmounted", async () => {
  const { taskDirectory, run } = allocation();
  const secrets = `${taskDirectory}/secrets`;
  for (let call = 0; call < 2; call++) await host.mountSecrets(secrets, 1);
  assert.equal(statfsSync(secrets).type, TMPFS_MAGIC);
  assert.equal(await sh(`grep -c ${secrets} /proc/self/mountinfo`), "1");
  writeFileSync(`${secrets}/key`, "hush");
  assert.equal(await run("cat /secrets/key"), "hush");
  for (let call = 0; call < 2; call++) await host.unmountSecrets(secrets);
  assert.equal(await sh(`ls ${secrets}`), "");
});

test("a command beside an isolated task shares its view, user and capabilities", async () => {
  const { launch } = allocation();
  const task = await host.start(launch("exec sleep 600"));
  const script = "id -u; ls -d /local /proc/1; grep -E 'CapBnd|NoNewPrivs' /proc/self/status";
  const session = await task.exec({ argv: ["busybox", "sh", "-c", script], tty: false });
  assert.equal(await text(session.stdout), "65534\n/local\n/proc/1\nCapBnd:\t0000000000000002\nNoNewPrivs:\t1\n");
  await task.killTree();
  assert.deepEqual(await task.exited, { signal: 9 });
});

test("a task that shares the host's pids cannot reach the host's files through a process of its own user", async () => {
  const { data, launch, run } = allocation({ privatePids: false });
  const neighbour = await host.start({ ...launch("exec sleep 600"), isolation: undefined, logs: undefined });
  const output = await run(`ls -d /proc/${neighbour.pid}; cat /proc/${neighbour.pid}/root${data}/token`);
  await neighbour.killTree();
  assert.match(output, new RegExp(`^/proc/${neighbour.pid}\n.*Permission denied$`));
});

test("such a task can still move its files between folders", async () => {
  const { run } = allocation({ privatePids: false });
  assert.equal(await run("cd /local; mkdir a b; echo moved >a/x; ln a/x b/x && cat b/x"), "moved");
});

test("a full disk blocks no task, is reported, and logging resumes when there is room", async () => {
  const { logs, launch, output, taskDirectory } = allocation();
  await sh(`mount -t tmpfs -o size=256k logs ${logs.directory}; head -c 128k /dev/zero >${logs.directory}/ballast`);
  const task = await host.start(
    launch("head -c 2000000 /dev/zero; touch /local/done; until [ -e /local/go ]; do sleep 0.1; done; echo resumed"),
  );
  await waitFor(async () => (await sh(`ls ${taskDirectory}/local`)) === "done", "the task to get past the full disk");
  await task.flushLogs();
  rmSync(`${logs.directory}/ballast`);
  writeFileSync(`${taskDirectory}/local/go`, "");
  assert.deepEqual(await task.exited, { code: 0 });
  await task.acknowledge();
  const kept = output();
  await sh(`umount ${logs.directory}`);
  assert.ok(kept.endsWith("resumed"));
  assert.match(notices[0] ?? "", /the disk is full/);
  assert.equal(notices[1], `${2_000_000 - (kept.length - "resumed".length)} bytes of stdout were lost`);
});
