import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { setUp } from "../api/command-rig.ts";
import { eventually } from "../api/harness.ts";
import { RESIZE } from "../batch/jobs.ts";
import { jobFile } from "../cluster/client-node.ts";
import { NO_RETRIES } from "../support/job-text.ts";

const batch = (name, script, group = NO_RETRIES) => jobFile(name, { type: "batch", script, group });
const retries = (attempts) => `restart {\nattempts = ${attempts}\ndelay = "10ms"\ninterval = "1h"\nmode = "delay"\n}`;
const RESCHEDULE = `restart {\nattempts = 0\nmode = "fail"\n}\nreschedule {\nattempts = 1\ndelay = "5s"\n}`;

async function rig() {
  const agent = await setUp();
  function run(text, ...flags) {
    const path = join(agent.context.dataDir, "waited.nomad.hcl");
    writeFileSync(path, text);
    return agent.cgwarden("job", "run", ...flags, path);
  }
  const shown = async (line) => (await agent.cgwarden(...line.split(" "))).stdout;
  return { ...agent, run, shown };
}

test("a failure comes with the task's last stderr wherever it is reported, and no event holds that", async () => {
  const { run, shown, call } = await rig();
  const failed = await run(batch("load", "seq 1 40 >&2; printf '\\033[2Jno %s\\n' database >&2; exit 7"), "--wait");
  const tail = /The last stderr of work in \w{8}:\n {2}\| 32\n(.*\n){8} {2}\| \\x1b\[2Jno database\n/;
  expect(failed).toMatchObject({ code: 7, stderr: expect.stringMatching(tail) });
  expect(failed.stderr).toContain('Job "load" has failed: work: Exit Code: 7');
  expect(await shown("job status load")).toMatch(tail);
  expect(await shown("alloc status --job load")).toMatch(tail);
  expect((await call("GET job/load/allocations")).text).not.toContain("no database");
});

test("a service that fails shows its stderr while it is followed, and an endless line is cut", async () => {
  const { run } = await rig();
  const script = "head -c 900000 /dev/zero | tr '\\0' x >&2; exit 1";
  const text = jobFile("web", { script, group: NO_RETRIES }).replace("update {", 'update {\nprogress_deadline = "0s"');
  expect(await run(text)).toMatchObject({ code: 1, stderr: expect.stringMatching(/\| \.\.\.x{2048}\n.*not healthy/) });
});

test("a failure that repeats itself is printed once", async () => {
  const { run } = await rig();
  const group = NO_RETRIES.replace("attempts = 0", 'attempts = 3\ndelay = "150ms"');
  const { code, stderr } = await run(batch("again", "echo oops >&2; exit 1", group), "--wait");
  expect([code, stderr.match(/The last stderr/g).length]).toEqual([1, 1]);
});

test("a job that is seen to fail is never said to have started", async () => {
  const { run } = await rig();
  for (const pause of [0, 0.002, 0.005, 0.01, 0.02, 0.1]) {
    const { code, stdout } = await run(batch(`quick-${pause}`, `sleep ${pause}; exit 1`));
    expect([code, /has started/.test(stdout)], stdout).toEqual(/Not Restarting/.test(stdout) ? [1, false] : [0, true]);
  }
});

test("a failure is still reported when its logs cannot be read", async () => {
  const { run } = await rig();
  const text = jobFile("quiet", {
    type: "batch",
    script: "exit 4",
    group: NO_RETRIES,
    task: "logs { disabled = true }",
  });
  expect(await run(text, "--wait")).toMatchObject({ code: 4, stderr: expect.stringMatching(/logs disabled/) });
});

test("job status tells a crash loop, a failed job and a finished one apart", async () => {
  const { run, shown, runScript, cgwarden } = await rig();
  await run(jobFile("loop", { script: "echo oops >&2; exit 1", group: retries(2) }), "--detach");
  await run(batch("bad", "exit 2"), "--wait");
  await run(batch("good", "true"), "--wait");
  const id = await runScript("calm", "exec sleep 60");
  for (const _ of [1, 2]) expect((await cgwarden("job", "restart", "calm")).code).toBe(0);
  await eventually(async () =>
    expect(await shown("job status loop")).toMatch(/Condition += crash loop.*"work".* is in a crash loop.*\| oops/s),
  );
  expect(await shown("job status")).toMatch(
    /^bad .* dead .* failed\ncalm .*\d\ngood .* dead .* complete\nloop .*crash loop$/m,
  );
  expect(JSON.parse(await shown("job status --json")).map(({ Condition }) => Condition)).toEqual([
    "failed",
    "",
    "complete",
    "crash loop",
  ]);
  expect(await shown(`alloc status ${id}`)).not.toContain("stderr");
  await cgwarden("job", "stop", "loop");
  expect(await shown("job status loop")).not.toContain("crash loop");
});

test.each([
  ["restart", retries(1)],
  ["replacement", RESCHEDULE],
])(
  "--wait outlasts a failure that a %s mends",
  async (_, group) => {
    const { run, context, shown, cgwarden } = await rig();
    const mark = join(context.dataDir, "tried");
    const text = batch("twice", `test -e ${mark} || { touch ${mark}; exit 5; }`, group);
    expect(await run(text, "--wait")).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/Code: 5.*is complete/s),
    });
    expect(await shown("job status twice")).toMatch(/Condition += complete/);
    expect((await cgwarden("job", "status")).stdout).toMatch(/complete$/m);
  },
  30_000,
);

test("--wait fails if the job is stopped, and refuses one that has no end before submitting it", async () => {
  const { run, json } = await rig();
  expect(await run(jobFile("web"), "--wait")).toMatchObject({ code: 2, stderr: expect.stringContaining("not end") });
  expect(await run(RESIZE, "--wait")).toMatchObject({ code: 2, stderr: expect.stringContaining("job dispatch") });
  expect((await run(batch("long", "true"), "--wait", "--detach")).code).toBe(2);
  expect(await json("GET jobs")).toEqual([]);
  const waiting = run(batch("long", "exec sleep 60"), "--wait");
  await eventually(async () =>
    expect(await json("GET job/long/allocations")).toMatchObject([{ ClientStatus: "running" }]),
  );
  await json("DELETE job/long?purge=true");
  expect(await waiting).toMatchObject({ code: 1, stderr: expect.stringContaining("was stopped") });
});

test("a dispatch is waited for, and its parent shows how it ended", async () => {
  const { run, cgwarden, shown } = await rig();
  await run(batch("mail", "exit 9").replace('group "main"', 'parameterized {}\ngroup "main"'));
  for (const _ of ["first", "repeated"])
    expect((await cgwarden("job", "dispatch", "--wait", "--idempotency-token", "t", "mail")).code).toBe(9);
  expect(await shown("job status mail")).toMatch(/mail\/dispatch.* failed$/m);
});

test("running a job again says so when nothing starts", async () => {
  const { run, cgwarden } = await rig();
  const [good, bad, slow] = [batch("good", "true"), batch("bad", "exit 3"), batch("slow", "exec sleep 60")];
  await run(good, "--wait");
  await run(bad, "--wait");
  expect((await run(slow)).stdout).toContain("has started");
  expect((await run(slow)).stdout).toContain("is running, and nothing new was started");
  for (const flags of [[], ["--wait"]]) {
    expect(await run(good, ...flags)).toMatchObject({ code: 0, stdout: expect.stringMatching(/had already finished/) });
    const failed = { code: flags.length > 0 ? 3 : 1, stderr: expect.stringMatching(/had already failed, so nothing/) };
    expect(await run(bad, ...flags)).toMatchObject(failed);
  }
  await cgwarden("job", "stop", "--purge", "good");
  expect((await run(good)).stdout).toContain("has started");
  expect((await run(batch("bad", "true"), "--wait")).stdout).toContain("is complete");
});

test("system gc removes what has ended, and nothing else", async () => {
  const { run, cgwarden, json } = await rig();
  await run(batch("done", "true"), "--wait");
  await run(batch("busy", "exec sleep 60"));
  expect((await cgwarden("system", "gc")).code).toBe(0);
  expect(await json("GET jobs")).toMatchObject([{ ID: "busy" }]);
  expect(await json("GET allocations")).toMatchObject([{ JobID: "busy" }]);
});
