import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { connect, createServer } from "node:net";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { eventually, numbers, taskFolder, until } from "../../test/support/task-launches.ts";
import { connectKeeper } from "./client.ts";
import { readStatus } from "./host/processes.ts";

const isAlive = (pid) => readStatus(pid)?.isZombie === false;

function setUp(name = "keeper") {
  const folder = taskFolder();
  const home = join(folder.directory, name);
  const notices = [];
  return {
    ...folder,
    home,
    notices,
    go: (file = "go") => writeFileSync(join(folder.directory, file), ""),
    async agent(options = {}) {
      const keeper = await connectKeeper({ directory: home, ...options });
      keeper.onNotice((_id, message) => notices.push(message));
      onTestFinished(() => keeper.close());
      return keeper;
    },
    editRecord(id, edit) {
      const path = join(home, `${id}.run`);
      writeFileSync(path, edit(readFileSync(path, "utf8")));
    },
  };
}

async function kill(pid) {
  process.kill(pid, "SIGKILL");
  await eventually(() => isAlive(pid)).toBe(false);
}

test("a task that exits with 42 while no agent runs is reported so, and the others keep their pids", async () => {
  const { agent, task, go, output } = setUp();
  const [ending, staying] = [task("a", `${until("go")}; echo bye; exit 42`), task("b", until("never"))];
  const first = await agent();
  const [a, b] = [await first.start(ending), await first.start(staying)];
  await first.close();
  go();
  await eventually(() => isAlive(a.pid)).toBe(false);
  const second = await agent();
  expect(await (await second.recover(ending, [])).exited).toEqual({ code: 42 });
  const again = await second.recover(staying, []);
  expect([second.pid, again.pid, output("a")]).toEqual([first.pid, b.pid, "bye\n"]);
  await again.killTree();
});

test("an idle keeper leaves with its agent, and the next one still has the exit", async () => {
  const { agent, task, home } = setUp();
  const first = await agent();
  await (await first.start(task("a", "exit 7"))).exited;
  await first.close();
  await eventually(() => isAlive(first.pid)).toBe(false);
  const run = await (await agent()).recover(task("a", ""), []);
  expect(await run.exited).toEqual({ code: 7 });
  await run.acknowledge();
  expect(readdirSync(home).sort()).toEqual(["keeper.log", "socket"]);
});

test("a keeper whose folder was removed leaves once its tasks have ended", async () => {
  const { agent, task, home } = setUp();
  const keeper = await agent();
  const run = await keeper.start(task("a", "exec sleep 60"));
  rmSync(home, { recursive: true });
  await run.signal("SIGKILL");
  await run.exited;
  await keeper.close();
  await eventually(() => isAlive(keeper.pid)).toBe(false);
});

test("killing the keeper under a writing task loses no line, and only the exit code", async () => {
  const { agent, task, go, output, notices } = setUp();
  const problems = [];
  const keeper = await agent({ onProblem: (message) => problems.push(message) });
  const run = await keeper.start(
    task("a", `seq 1 200000; ${until("go")}; seq 200001 400000`, { maxFileBytes: 99_999 }),
  );
  const { pid } = keeper;
  await kill(pid);
  const session = await run.exec({ argv: ["true"], tty: false }).catch(() => run.exec({ argv: ["true"], tty: false }));
  expect(await session.exited).toEqual({ code: 0 });
  go();
  expect(await run.exited).toEqual({});
  expect(output("a") === numbers(400_000)).toBe(true);
  expect([keeper.pid === pid, notices, problems]).toEqual([false, [], [expect.stringContaining("keeper has died")]]);
});

test("the agent holds the last words of a task that ends while the keeper is dead", async () => {
  const { agent, task, go, output } = setUp();
  const keeper = await agent();
  const run = await keeper.start(task("a", `${until("go")}; echo last words`));
  process.kill(keeper.pid, "SIGSTOP");
  go();
  await eventually(() => isAlive(run.pid)).toBe(false);
  await kill(keeper.pid);
  await run.exited;
  expect(output("a")).toBe("last words\n");
});

test("with agent and keeper both dead, a possible loss of output is told", async () => {
  const { agent, task, notices } = setUp();
  const first = await agent();
  const run = await first.start(task("a", "exec sleep 60"));
  await first.close();
  await kill(first.pid);
  await kill(run.pid);
  expect(await (await (await agent()).recover(task("a", ""), [])).exited).toEqual({});
  expect(notices).toEqual([expect.stringContaining("may be lost")]);
});

test("a task whose pid was never written down is found, not started twice", async () => {
  const { agent, task, editRecord } = setUp();
  const launch = task("a", "exec sleep 60");
  const first = await agent();
  const { pid } = await first.start(launch);
  await first.close();
  await kill(first.pid);
  editRecord(launch.id, (record) => record.slice(0, -10));
  const run = await (await agent()).start(launch);
  expect(run.pid).toBe(pid);
  await run.killTree();
});

test.each([
  { kept: /\n\{"launched":true\}/, what: "is not run again", exit: {}, runs: "ran\n" },
  { kept: /\n[^\n]*/, what: "is run if it never got to its program", exit: { code: 0 }, runs: "ran\nran\n" },
])("a task that is gone, and whose pid was never written down, $what", async ({ kept, exit, runs }) => {
  const { agent, task, editRecord, directory } = setUp();
  const launch = task("a", `echo ran >>${directory}/runs`);
  const first = await agent();
  await (await first.start(launch)).exited;
  await first.close();
  await eventually(() => isAlive(first.pid)).toBe(false);
  editRecord(launch.id, (record) => {
    const { index, 0: line } = kept.exec(record);
    return record.slice(0, index + line.length);
  });
  const run = await (await agent()).start(launch);
  expect(await run.exited).toEqual(exit);
  await run.killTree();
  expect(readFileSync(join(directory, "runs"), "utf8")).toBe(runs);
});

test.each([
  ["that has another start time", (record) => record.replace(/"startTicks":\d+/, '"startTicks":1')],
  ["of another boot", (record) => record.replaceAll(/"bootId":"[^"]*"/g, '"bootId":"earlier"')],
])("a pid %s is never taken for the task", async (_name, edit) => {
  const { agent, task, editRecord } = setUp();
  const launch = task("a", "exec sleep 60 >/dev/null 2>&1");
  const first = await agent();
  const { pid } = await first.start(launch);
  onTestFinished(() => kill(pid));
  await first.close();
  await kill(first.pid);
  editRecord(launch.id, edit);
  const run = await (await agent()).recover(launch, []);
  await run?.signal("SIGKILL");
  await run?.killTree();
  expect([(await run?.exited) ?? {}, isAlive(pid)]).toEqual([{}, true]);
});

test("the folder is private, holds no variable of a task, and may have a long path", async () => {
  const { agent, task, home } = setUp("k".repeat(200));
  const launch = task("a", "true", { env: { SECRET: "hunter2" } });
  await (await (await agent()).start(launch)).exited;
  expect(statSync(home).mode & 0o777).toBe(0o700);
  expect(readFileSync(join(home, `${launch.id}.run`), "utf8")).not.toContain("hunter2");
});

test("a connection that sends nonsense is dropped and harms nobody", async () => {
  const { agent, task, home } = setUp();
  const keeper = await agent();
  const { pid } = keeper;
  for (const nonsense of ["garbage\n", "null\n", '{"version":999}\n', '{"session":1,"stream":"stdout"}\n']) {
    const socket = connect(join(home, "socket")).resume();
    socket.write(nonsense);
    await once(socket, "close");
  }
  await expect(keeper.start({ ...task("a", "true"), id: "../escape" })).rejects.toThrow("cannot name a run");
  expect([await (await keeper.start(task("a", "true"))).exited, keeper.pid]).toEqual([{ code: 0 }, pid]);
});

test("a keeper of another protocol version is refused, with the way out", async () => {
  const { agent, home } = setUp();
  mkdirSync(home);
  const server = createServer((socket) => socket.resume().end('{"version":999,"pid":4321}\n'));
  await once(server.listen(join(home, "socket")), "listening");
  onTestFinished(() => void server.close());
  await expect(agent()).rejects.toThrow(/speaks protocol 999.*kill 4321/);
});

test("`cgwarden keeper` keeps its pid, is waited for, stays when idle and refuses a second", async () => {
  const { agent, home } = setUp();
  const argv = ["--conditions=@cgwarden/source", join(import.meta.dirname, "../cli.ts"), "keeper", home];
  const waiting = agent({ external: true });
  const unit = spawn(process.execPath, argv, { stdio: "ignore" });
  onTestFinished(() => void unit.kill());
  await (await waiting).close();
  expect(await once(spawn(process.execPath, argv, { stdio: "ignore" }), "exit")).toEqual([2, null]);
  expect((await agent({ external: true })).pid).toBe(unit.pid);
});

test("a stopped keeper is noticed, resumed after a while, and loses nothing", async () => {
  const { agent, task } = setUp();
  const problems = [];
  const stallTimes = { askEveryMs: 50, patienceMs: 1000, resumeAfterMs: 500 };
  const keeper = await agent({ stallTimes, onProblem: (message) => problems.push(message) });
  process.kill(keeper.pid, "SIGSTOP");
  const run = await keeper.start(task("a", "exit 5"));
  expect([await run.exited, keeper.stall.problem]).toEqual([{ code: 5 }, undefined]);
  expect(problems.slice(0, 2)).toEqual([
    expect.stringContaining(`kill -CONT ${keeper.pid}`),
    "the keeper answers again",
  ]);
});

test("a keeper whose folder is removed under an agent makes it again, and the next agent finds all its runs", async () => {
  const { agent, task, home, go } = setUp();
  const [earlier, later] = ["a", "b"].map((name) => task(name, `${until("go")}; exit 6`));
  const first = await agent();
  await first.start(earlier);
  rmSync(home, { recursive: true });
  await first.start(later);
  await first.close();
  const second = await agent();
  const runs = [await second.recover(earlier, []), await second.recover(later, [])];
  go();
  expect([second.pid, ...(await Promise.all(runs.map(({ exited }) => exited)))]).toEqual([
    first.pid,
    { code: 6 },
    { code: 6 },
  ]);
});

test.each([
  ["deleted", (path) => rmSync(path), 1],
  ["deleted with its folder", (path) => rmSync(dirname(path), { recursive: true }), 1],
  ["moved away", (path) => renameSync(path, `${path}.old`), 1],
  ["truncated", (path) => truncateSync(path), 0],
])("a live log that is %s carries on, with no hole", async (_name, change, index) => {
  const { agent, task, go, output } = setUp();
  const launch = task("a", `echo first; ${until("go")}; echo second`);
  const run = await (await agent()).start(launch);
  await eventually(() => output("a")).toBe("first\n");
  change(join(launch.logs.directory, "a.stdout.0"));
  go();
  await run.exited;
  expect(readFileSync(join(launch.logs.directory, `a.stdout.${index}`), "utf8")).toBe("second\n");
});
