import { expect, test } from "vitest";
import { setUp } from "../api/command-rig.ts";
import { eventually, shellJob } from "../api/harness.ts";
import { releaseFile } from "../releases/job-file.ts";
import { inTerminal } from "./terminal.ts";

test("in a terminal, job stop asks about a job that only starts with the name", async () => {
  const { runScript, json } = await setUp();
  await runScript("web-prod", "exec sleep 60");
  const question = /No job is named "web"\. Stop and purge "web-prod"\? \[y\/N]/;
  async function answer(keys) {
    const terminal = inTerminal("cgwarden job stop --purge web");
    await terminal.shows(question);
    terminal.type(keys);
    return terminal.exited;
  }
  for (const keys of ["\r", "n\r", "\x03", "\x04"]) {
    expect(await answer(keys)).toMatchObject({ code: 1, output: expect.stringContaining("Nothing has been changed") });
    expect(await json("GET jobs")).toMatchObject([{ Stop: false }]);
  }
  expect((await answer("y\r")).code).toBe(0);
  expect(await json("GET jobs")).toEqual([]);
  for (const words of ["web-prod", "--yes web"]) {
    await runScript("web-prod", "exec sleep 60");
    expect((await inTerminal(`cgwarden job stop --purge ${words}`).exited).code).toBe(0);
  }
}, 60_000);

test("elsewhere, a command that changes such a job warns and goes on", async () => {
  const { cgwarden, runScript, json } = await setUp();
  await runScript("web-prod", "exec sleep 60");
  const stderr = 'Warning: No job is named "web". Taking "web-prod", the only one that starts so.\n';
  for (const line of ["alloc signal -s CONT --job web", "job restart web", "job scale -detach web 2", "job stop web"])
    expect(await cgwarden(...line.split(" ")), line).toMatchObject({ code: 0, stderr });
  expect(await json("GET jobs")).toMatchObject([{ Stop: true }]);
  expect((await cgwarden("job", "status", "web")).stderr).toBe("");
  expect((await cgwarden("job", "stop", "--purge", "web-prod")).stderr).toBe("");
});

test("--job takes the newest version that runs, though an older one was placed later", async () => {
  const { cgwarden, submit, json } = await setUp();
  for (const release of ["one", "two"]) await submit(releaseFile(release, { update: "canary = 1" }));
  const running = async () => (await json("GET job/web/allocations")).filter((one) => one.ClientStatus === "running");
  await cgwarden("alloc", "stop", (await running()).find(({ JobVersion }) => JobVersion === 0).ID);
  await eventually(async () => expect((await running()).map(({ JobVersion }) => JobVersion)).toEqual([0, 1, 0]));
  expect((await cgwarden("alloc", "exec", "-i=false", "--job", "web", "printenv", "RELEASE")).stdout).toBe("two\n");
});

test("--group narrows --job, and exec's own flags end where its command begins", async () => {
  const { cgwarden, json } = await setUp();
  const [group] = shellJob("shop", "exec sleep 60").TaskGroups;
  await json("PUT jobs", { Job: { ID: "shop", TaskGroups: ["db", "front"].map((Name) => ({ ...group, Name })) } });
  await eventually(async () =>
    expect(await json("GET cgwarden/tasks")).toMatchObject(Array(2).fill({ state: "running" })),
  );
  const flags = ["-t", "--task", "x", "--help", "-v", "--group=x", "-i=false", "--", "-job"];
  for (const name of ["db", "front"]) {
    const command = ["sh", "-c", 'echo $NOMAD_GROUP_NAME "$@"', "sh", ...flags];
    const entered = await cgwarden("alloc", "exec", "--job", "shop", "--group", name, "-i=false", ...command);
    expect(entered).toEqual({ code: 0, stdout: `${name} ${flags.join(" ")}\n`, stderr: "" });
  }
  expect((await cgwarden("alloc", "logs", "--job", "shop", "--group", "bd")).stderr).toContain("only in: db, front");
  expect(await cgwarden("alloc", "logs", "--group", "db", "5f")).toMatchObject({
    code: 2,
    stderr: "--group needs --job.\n",
  });
});

test("top shows restarts, group and namespace in 80 columns, and restarts in 40", async () => {
  const { runScript, cgwarden } = await setUp();
  await runScript("web", "exec sleep 60");
  expect((await cgwarden("top", "--json", "--namespace", "prod")).stdout).toBe("[]\n");
  for (const [columns, headings] of [
    [80, /RESTARTS.*GROUP.*NAMESPACE.*web\/main.* 0 g +default/s],
    [40, /RESTARTS.*web\/main/s],
  ]) {
    const terminal = inTerminal("cgwarden top", columns);
    await terminal.shows(headings);
    terminal.type("q");
    expect((await terminal.exited).code).toBe(0);
  }
});
