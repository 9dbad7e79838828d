import { expect, test } from "vitest";
import { setUp } from "../api/command-rig.ts";
import { eventually } from "../api/harness.ts";
import { releaseFile } from "./job-file.ts";

async function rig() {
  const agent = await setUp();
  const run = (line) => agent.cgwarden(...line.split(" "));
  async function ok(line) {
    const result = await run(line);
    expect(result, line).toMatchObject({ code: 0, stderr: "" });
    return result.stdout;
  }
  const live = async () =>
    (await agent.json("GET job/web/allocations")).filter(
      (one) => one.DesiredStatus === "run" && one.ClientStatus === "running",
    );
  const tags = async () => (await agent.json("GET service/web")).flatMap(({ Tags }) => Tags).sort();
  return { ...agent, run, ok, live, tags };
}

test("a version is planned, tried as a canary, promoted and reverted", async () => {
  const { submit, run, ok, tags, live, context } = await rig();
  const file = (release) => releaseFile(release, { update: "canary = 1" });
  await submit(file("one"));
  expect(await submit(file("one"), "plan")).toMatchObject({ code: 0 });
  expect(await submit("job {", "plan")).toMatchObject({ code: 255 });
  expect(await submit(file("two"), "plan")).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/2 ignore, 1 canary.*Env\[RELEASE\]: "one" => "two".*--check-index \d+/s),
  });
  expect(await submit(file("two"))).toMatchObject({ code: 0, stdout: expect.stringContaining("has healthy canaries") });
  expect(await tags()).toEqual(["canary", "live", "live"]);
  expect(await ok("deployment status --job web")).toMatch(
    /manual promotion.*web\.g\[0\] \(canary\) +run +running +healthy/s,
  );
  expect(await run("job promote we")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('"web" is healthy'),
    stderr: expect.stringContaining('No job is named "we". Taking "web"'),
  });
  await eventually(async () => expect(await tags()).toEqual(["live", "live"]));
  expect(await ok("job history -p web")).toMatch(/^1 +true.*^0 +true.*"one" => "two"/ms);
  expect(await ok("job inspect --hcl --version 0 web")).toBe(file("one"));

  const index = context.state.index("deployments");
  expect(await run("job revert web 9")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("versions are 1, 0"),
  });
  expect([context.state.index("deployments"), JSON.parse(await ok("job inspect web")).Job.Version]).toEqual([index, 1]);
  await ok("job revert web 0");
  const [{ ID }] = JSON.parse(await ok("deployment list --json"));
  await ok(`deployment pause ${ID.slice(0, 5)}`);
  expect(await ok("job deployments web")).toMatch(/web +2 +paused/);
  await ok(`deployment resume ${ID}`);
  await ok(`deployment fail ${ID}`);
  expect((await live()).map(({ JobVersion }) => JobVersion)).toEqual([1, 1]);
});

test("manual health, bounded scaling, and a restart in batches", async () => {
  const { run, ok, live, json, call } = await rig();
  const JobHCL = releaseFile("one", { update: 'health_check = "manual"', group: "scaling { max = 3 }" });
  await json("PUT jobs", { Job: await json("PUT jobs/parse", { JobHCL }) });
  await eventually(async () => expect(await live()).toHaveLength(2));
  const ids = (await live()).map(({ ID }) => ID);
  await ok(`deployment health --job web --healthy ${ids[0].slice(0, 8)} --healthy ${ids[1]}`);
  expect(await ok("deployment status --monitor --job web")).toContain("successful");

  await ok("job restart --batch-wait 1ms web");
  expect((await live()).map(({ TaskStates }) => TaskStates.main.Restarts)).toEqual([1, 1]);
  await ok("job restart --reschedule --batch-size 100% web");
  expect((await live()).filter(({ ID }) => !ids.includes(ID))).toHaveLength(2);
  expect(await run("job restart --task nope web")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("only: main"),
  });

  expect(await run("job scale web 4")).toMatchObject({ code: 2, stderr: expect.stringContaining("maximum: 4 > 3") });
  await ok("job scale --detach --message busy web 3");
  await json("PUT job/web/scale", { Target: { Group: "g" }, Message: "no metrics", Error: true });
  expect((await call("PUT job/web/scale", { Target: { Group: "g" }, Count: 2, Error: true })).status).toBe(400);
  expect(await ok("job scaling-events web")).toMatch(/g +3 +error: no metrics\n.*g +2 +3 +busy/);
  const [policy] = JSON.parse(await ok("scaling policy list --json"));
  expect(await ok(`scaling policy info ${policy.ID.slice(0, 4)}`)).toMatch(/Min += 2\nMax += 3/);
});

test("a node is drained and comes back, and its metadata decides a constraint", async () => {
  const { submit, run, ok, live, call, runScript } = await rig();
  const group = 'constraint {\nattribute = "${meta.rack}"\nvalue = "r2"\n}';
  expect((await submit(releaseFile("one", { group }))).code).toBe(2);
  await ok("node meta apply rack=r2 note=a=b");
  await eventually(async () => expect(await live()).toHaveLength(2));
  await ok("node meta apply --unset note");
  expect(JSON.parse(await ok("node meta read --json")).Dynamic).toEqual({ rack: "r2" });
  expect(await run("node meta apply 9=x rack=r3")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('"9" is invalid'),
  });
  expect(await ok("node meta read")).toMatch(/rack +r2 +dynamic/);

  const id = await runScript("echo", "echo ${meta.rack}", { Type: "batch" });
  await eventually(async () => expect(await ok(`alloc logs ${id}`)).toBe("r2\n"));

  for (const bad of ["--enable", "--self", "--self --enable --deadline soon", "--self --enable --force --deadline 1m"])
    expect((await run(`node drain ${bad}`)).code, bad).toBe(2);
  expect((await call("PUT node/other/drain", { DrainSpec: {} })).status).toBe(404);
  expect(await ok("node status")).toMatch(/false +eligible +ready/);
  expect(await ok("node drain -self -enable -deadline 1m -m disk")).toContain("is drained");
  expect(await live()).toEqual([]);
  expect(await ok("node status --self")).toMatch(
    /Eligibility += ineligible\nDrain += no; the last was complete .*\(disk\)/,
  );
  expect(await ok("job status web")).toContain("the node is ineligible for scheduling");
  await ok("node eligibility --self --enable");
  await eventually(async () => expect(await live()).toHaveLength(2));
});
