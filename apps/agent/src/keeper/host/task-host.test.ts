import { spawn } from "node:child_process";
import { linkSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, onTestFinished, test } from "vitest";
import { eventually, numbers, taskFolder, until } from "../../../test/support/task-launches.ts";
import { connectKeeper } from "../client.ts";
import { LocalHost } from "./local-host.ts";
import { readStatus } from "./processes.ts";

const isAlive = (pid) => readStatus(pid)?.isZombie === false;

describe.each([
  ["in this process", async () => new LocalHost()],
  ["through the keeper", (directory) => connectKeeper({ directory: join(directory, "keeper") })],
])("a task host %s", (_name, open) => {
  async function setUp() {
    const folder = taskFolder();
    const host = await open(folder.directory);
    onTestFinished(() => host.close());
    const notices = [];
    host.onNotice((id, message) => notices.push(`${id}: ${message}`));
    return { ...folder, host, notices };
  }

  test("reports the exit once the last output is in the logs, and keeps it until acknowledged", async () => {
    const { host, task, output } = await setUp();
    const launch = task("a", "echo out; echo err >/dev/stderr; exit 42");
    const run = await host.start(launch);
    expect(await run.exited).toEqual({ code: 42 });
    expect([output("a"), output("a", "stderr")]).toEqual(["out\n", "err\n"]);
    await run.signal("SIGKILL");
    await host.retain(new Set([launch.id]));
    expect(await (await host.recover(launch, [])).exited).toEqual({ code: 42 });
    await run.acknowledge();
    expect(await host.recover(launch, [])).toBeUndefined();
  });

  test("starts an id once, however often it is asked", async () => {
    const { host, task } = await setUp();
    const launch = task("a", "exec sleep 60");
    const runs = [...(await Promise.all([host.start(launch), host.start(launch)])), await host.start(launch)];
    expect(new Set(runs.map((run) => run.pid)).size).toBe(1);
    await host.retain(new Set());
    await runs[0].signal("SIGTERM");
    expect(await runs[2].exited).toEqual({ signal: 15 });
    await host.retain(new Set());
    expect(await host.recover(launch, [])).toBeUndefined();
  });

  test("rejects a missing command with the reason, and the id stays usable", async () => {
    const { host, task, directory, output } = await setUp();
    const launch = task("a", "", { argv: ["mine"], searchFirst: [directory] });
    await expect(host.start(launch)).rejects.toMatchObject({ code: "ENOENT", message: /cannot run mine/ });
    writeFileSync(join(directory, "mine"), "#!/bin/sh\necho found", { mode: 0o755 });
    await (await host.start(launch)).exited;
    expect(output("a")).toBe("found\n");
  });

  test("loses no byte across rotations and runs, and keeps only the newest files", async () => {
    const { host, task, output, logNames } = await setUp();
    for (const [run, range] of ["1 150000", "150001 300000"].entries()) {
      const started = await host.start(task("all", `seq ${range}`, { run, maxFileBytes: 50_000 }));
      await started.exited;
      await started.acknowledge();
    }
    expect(output("all") === numbers(300_000)).toBe(true);
    await (await host.start(task("few", "head -c 10000 /dev/zero", { maxFiles: 3, maxFileBytes: 1000 }))).exited;
    expect(logNames("few")).toEqual(["few.stdout.7", "few.stdout.8", "few.stdout.9"]);
    expect(logNames("few", "stderr")).toEqual(["few.stderr.0"]);
  });

  test("serves a quiet task while a loud one never pauses", async () => {
    const { host, task, output } = await setUp();
    const loud = await host.start(task("loud", "exec cat /dev/zero", { maxFiles: 2 }));
    onTestFinished(() => loud.signal("SIGKILL"));
    await (await host.start(task("quiet", "echo heard"))).exited;
    expect(output("quiet")).toBe("heard\n");
  });

  test("writes through no link that a task has planted among the logs", async () => {
    const { host, task, directory, logs } = await setUp();
    const victim = join(directory, "victim");
    writeFileSync(victim, "intact");
    symlinkSync(victim, join(logs, "a.stdout.0"));
    linkSync(victim, join(logs, "a.stderr.0"));
    await (await host.start(task("a", "echo out; echo err >&2"))).exited;
    expect(readFileSync(victim, "utf8")).toBe("intact");
    expect(["stdout", "stderr"].map((name) => readFileSync(join(logs, `a.${name}.1`), "utf8"))).toEqual([
      "out\n",
      "err\n",
    ]);
  });

  test("drops what it cannot write, says how much, and resumes", async () => {
    const { host, task, directory, logs, notices, output } = await setUp();
    const launch = task("a", `head -c 3000000 /dev/zero; ${until("go")}; echo back`);
    const real = join(logs, "real");
    symlinkSync(logs, real);
    const run = await host.start({ ...launch, logs: { ...launch.logs, directory: real } });
    await eventually(() => notices[0]).toMatch(/^alloc.a.0: cannot write stdout to .* output is dropped/);
    expect(output("a")).toBe("");
    rmSync(real);
    mkdirSync(real);
    writeFileSync(join(directory, "go"), "");
    await run.exited;
    await run.acknowledge();
    const kept = readFileSync(join(real, "a.stdout.0")).length > 0;
    expect([kept, notices.at(-1)]).toEqual([true, expect.stringMatching(/\d+ bytes of stdout were lost/)]);
  });

  test("kills a session's other groups and a daemon that still holds the logs, but no stranger", async () => {
    const { host, task, output } = await setUp();
    const stranger = spawn("sleep", ["60"]);
    onTestFinished(() => void stranger.kill());
    const script = "bash -mc 'sleep 60 >/dev/null 2>&1 & echo $!'; setsid sh -c 'echo $$; exec sleep 60' &";
    const run = await host.start(task("a", script));
    await run.exited;
    await eventually(() => output("a")).toMatch(/^\d+\n\d+\n$/);
    const pids = [...output("a").trim().split("\n").map(Number), stranger.pid];
    expect(pids.map(isAlive)).toEqual([true, true, true]);
    await run.killTree();
    expect(pids.map(isAlive)).toEqual([false, false, true]);
  });

  test("measures a task that has no cgroup", async () => {
    const { host, task } = await setUp();
    const run = await host.start(task("a", "sleep 60 & wait"));
    await eventually(async () => (await run.stats()).memory.usageBytes).toBeGreaterThan(0);
    await run.killTree();
    expect(await run.exited).toEqual({ signal: 9 });
    expect(await run.stats()).toEqual({});
  });

  test("adopts the oldest process of a cgroup that it has no record of", async () => {
    const { host, task, notices } = await setUp();
    const [older, younger] = [spawn("sleep", ["60"]), spawn("sleep", ["60"])];
    onTestFinished(() => void younger.kill());
    const run = await host.recover(task("a", ""), [younger.pid, older.pid]);
    expect([run.pid, notices]).toEqual([older.pid, [expect.stringContaining("log pipes are gone")]]);
    await run.signal("SIGKILL");
    expect(await run.exited).toEqual({});
  });

  test("runs a command beside a task, with its environment and separate streams", async () => {
    const { host, task } = await setUp();
    const run = await host.start(task("a", "exec sleep 60", { env: { WHO: "task" } }));
    const session = await run.exec({ argv: ["sh", "-c", "echo $WHO >&2; cat; exit 3"], tty: false });
    session.stdin.end(numbers(200_000));
    const [stdout, stderr] = await Promise.all([text(session.stdout), text(session.stderr)]);
    expect([stdout === numbers(200_000), stderr, await session.exited]).toEqual([true, "task\n", { code: 3 }]);
    await expect(run.exec({ argv: ["nope"], tty: false })).rejects.toThrow("cannot run nope");
    await run.killTree();
    await run.exited;
    await expect(run.exec({ argv: ["true"], tty: false })).rejects.toThrow("not running");
  });

  test("runs a command on a terminal that can be resized, and ends it on request", async () => {
    const { host, task } = await setUp();
    const run = await host.start(task("a", "exec sleep 60"));
    onTestFinished(() => run.killTree());
    const session = await run.exec({ argv: ["sh", "-c", "while read line; do stty size; done"], tty: true });
    let screen = "";
    session.stdout.on("data", (chunk) => {
      screen += chunk;
    });
    session.resize(40, 120);
    await eventually(() => {
      session.stdin.write("\n");
      return screen;
    }).toContain("40 120");
    session.kill();
    expect(await session.exited).toEqual({ signal: 9 });
  });
});

test("a listener gets all output, which still reaches the rotated files", async () => {
  const { task, output } = taskFolder();
  const host = new LocalHost();
  const heard = { stdout: [], stderr: [] };
  host.onOutput((_task, stream, bytes) => heard[stream].push(bytes));
  await (await host.start(task("a", "seq 100000; echo err >&2", { maxFileBytes: 9999 }))).exited;
  const [stdout, stderr] = Object.values(heard).map((chunks) => Buffer.concat(chunks).toString());
  expect([stdout === numbers(100_000), output("a") === stdout, stderr]).toEqual([true, true, "err\n"]);
});
