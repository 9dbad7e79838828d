import { expect, test } from "vitest";
import { setUp } from "./command-rig.ts";
import { eventually } from "./harness.ts";

const jobFile = (name, type, script, memory = 32) => `job "${name}" {
  type = "${type}"
  group "g" {
    ${type === "service" ? 'update { min_healthy_time = "300ms" }' : ""}
    restart {
      attempts = 0
      mode     = "fail"
    }
    task "main" {
      driver = "raw_exec"
      config {
        command = "/bin/sh"
        args    = ["-c", ${JSON.stringify(script)}]
      }
      resources { memory = ${memory} }
    }
  }
}`;

test("a service is run until healthy, inspected, scaled and stopped", async () => {
  const { cgwarden, submit } = await setUp();
  const run = await submit(jobFile("web", "service", "seq 1 30; echo oops >&2; exec sleep 60"));
  expect(run).toMatchObject({ code: 0, stdout: expect.stringMatching(/Started.*1\/1 healthy.*is healthy/s) });
  expect((await cgwarden("job", "status")).stdout).toMatch(/web +default +service +running +1 +0/);
  expect((await cgwarden("job", "status", "w")).stdout).toMatch(/successful.*web\.g\[0\] +0 +run +running/s);
  const [{ ID }] = JSON.parse((await cgwarden("job", "status", "-json", "web")).stdout).Allocations;
  expect((await cgwarden("alloc", "status", ID.slice(0, 3))).stdout).toMatch(
    /Task "main" is running.*no cgroup.*Started/s,
  );
  await eventually(async () =>
    expect((await cgwarden("alloc", "logs", "-stderr", "-job", "web")).stdout).toBe("oops\n"),
  );
  expect((await cgwarden("alloc", "logs", "-tail", "-n", "2", ID, "main")).stdout).toBe("29\n30\n");
  expect((await cgwarden("alloc", "fs", ID, "main")).stdout).toContain("local/");
  expect((await cgwarden("node", "status", "-self")).stdout).toMatch(/node-one.*32 MiB of 1 GiB/s);
  expect((await cgwarden("top", "--once")).stdout).toMatch(/web\/main +running/);
  expect((await cgwarden("job", "scale", "web", "2")).code).toBe(0);
  expect(JSON.parse((await cgwarden("top", "--json")).stdout)).toHaveLength(2);
  expect((await cgwarden("job", "stop", "-purge", "web")).code).toBe(0);
  expect((await cgwarden("top", "--json")).stdout).toBe("[]\n");
  expect(await cgwarden("job", "status", "web")).toMatchObject({ code: 1, stderr: expect.stringContaining("No job") });
});

test("an allocation is signalled, entered, restarted and replaced", async () => {
  const { cgwarden, runScript, json } = await setUp();
  const id = await runScript("web", "trap 'echo hup' HUP; echo up; while :; do sleep 0.1; done");
  const logged = (text) => eventually(async () => expect((await cgwarden("alloc", "logs", id)).stdout).toBe(text));
  await logged("up\n");
  await cgwarden("alloc", "signal", "-s", "HUP", id);
  await logged("up\nhup\n");
  const entered = await cgwarden("alloc", "exec", "-i=false", id, "sh", "-c", "cat; echo -task; exit 7");
  expect(entered).toEqual({ code: 7, stdout: "-task\n", stderr: "" });
  await cgwarden("alloc", "restart", id);
  await logged("up\nhup\nup\n");
  expect((await cgwarden("alloc", "stop", id)).code).toBe(0);
  expect(await json(`GET allocation/${id}`)).toMatchObject({
    ClientStatus: "complete",
    NextAllocation: expect.stringMatching(/./),
  });
  expect((await cgwarden("alloc", "logs", "-f", id)).stdout).toBe("up\nhup\nup\n");
});

test("job run says why a job fails, does not fit or cannot be read", async () => {
  const { submit } = await setUp();
  expect(
    await submit(
      jobFile("crash", "service", "exit 9").replace('min_healthy_time = "300ms"', 'progress_deadline = "0s"'),
    ),
  ).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("Exit Code: 9"),
    stderr: expect.stringContaining("not healthy"),
  });
  expect(await submit(jobFile("huge", "batch", "true", 9999))).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/memory.*waits/s),
  });
  for (const verb of ["run", "validate"]) {
    const misspelt = await submit(jobFile("typo", "batch", "true").replace("command", "comand"), verb);
    expect(misspelt).toMatchObject({ code: 2, stderr: expect.stringMatching(/job\.nomad\.hcl:12/) });
  }
});

test("an empty or ambiguous ID stops nothing", async () => {
  const { cgwarden, runScript, json } = await setUp();
  await runScript("web-1", "exec sleep 60");
  expect((await cgwarden("job", "stop", "")).code).toBe(2);
  await runScript("web-2", "exec sleep 60");
  expect(await cgwarden("job", "stop", "web")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("fits 2 jobs"),
  });
  expect((await json("GET jobs")).map(({ Stop }) => Stop)).toEqual([false, false]);
});

test("with no agent, a command says where it looked, and validate still checks the file", async () => {
  const { cgwarden, submit, close, url } = await setUp();
  await close();
  expect(await cgwarden("job", "status")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`Cannot reach the agent at ${url}`),
  });
  expect(await submit(jobFile("j", "batch", "true"), "validate")).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("Not checked"),
  });
});
