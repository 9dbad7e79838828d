import { expect, test } from "vitest";
import { acceptJob, completeJob, loadJob, readDriverConfig } from "../src/index.ts";
import { jobWith, problems, sample } from "./support.ts";

const SECOND = 1e9;
const groupOf = (parts: Parameters<typeof jobWith>[0]) => loadJob(jobWith(parts)).TaskGroups[0];

test("a bare service job gets Nomad's defaults", () => {
  expect(loadJob(jobWith({}))).toMatchObject({
    ID: "j",
    Type: "service",
    Namespace: "default",
    NodePool: "default",
    Datacenters: ["*"],
    Priority: 50,
    TaskGroups: [
      {
        Count: 1,
        RestartPolicy: { Attempts: 2, Interval: 1800 * SECOND, Delay: 15 * SECOND, Mode: "fail" },
        ReschedulePolicy: { Unlimited: true, Delay: 30 * SECOND, DelayFunction: "exponential" },
        Update: { MaxParallel: 1, MinHealthyTime: 10 * SECOND, HealthyDeadline: 300 * SECOND },
        Tasks: [{ KillTimeout: 5 * SECOND, Resources: { CPU: 100, MemoryMB: 300 }, LogConfig: { MaxFiles: 10 } }],
      },
    ],
  });
});

test("the defaults follow the job's type", () => {
  expect(groupOf({ job: 'type = "batch"' })).toMatchObject({
    RestartPolicy: { Attempts: 3 },
    ReschedulePolicy: { Attempts: 1 },
    Update: null,
  });
  expect(groupOf({ job: 'type = "system"' })).toMatchObject({ RestartPolicy: { Attempts: 2 }, ReschedulePolicy: null });
});

test("policies merge field by field from job to group to task, and a written zero counts", () => {
  const group = groupOf({
    job: "update {;max_parallel = 3;auto_revert = true;}",
    group: 'count = 0;update { auto_revert = false };restart { delay = "1s" }',
    task: "restart { attempts = 0 }",
  });
  expect(group).toMatchObject({
    Count: 0,
    Update: { MaxParallel: 3, AutoRevert: false },
    RestartPolicy: { Attempts: 2 },
  });
  expect(group?.Tasks[0]?.RestartPolicy).toMatchObject({ Attempts: 0, Delay: SECOND });
});

test("a task with cores gets no default cpu", () => {
  expect(groupOf({ task: "resources { cores = 2 }" })?.Tasks[0]?.Resources).toMatchObject({ CPU: 0, Cores: 2 });
});

test.each([
  sample("everything-we-run.nomad.hcl"),
  jobWith({ job: 'type = "batch"' }),
  jobWith({ job: "update { max_parallel = 0 }" }),
])("a completed job is accepted again unchanged (%#)", (text) => {
  const job = loadJob(text);
  expect(acceptJob(JSON.parse(JSON.stringify(job)))).toEqual(job);
});

test("completing a job leaves the caller's object alone", () => {
  const request = {
    ID: "a",
    TaskGroups: [{ Tasks: [{ Resources: {} }], Networks: [{ DynamicPorts: [{ Label: "p" }] }] }],
  };
  const before = structuredClone(request);
  completeJob(request);
  expect(request).toEqual(before);
});

test("JSON may use any case, quoted numbers and written durations, and empty fields that we do not know", () => {
  const job = completeJob({ job: { id: "a", FromTheFuture: null, taskgroups: [{ count: "2", ShutdownDelay: "1m" }] } });
  expect(job).toMatchObject({ ID: "a", Name: "a", TaskGroups: [{ Count: 2, ShutdownDelay: 60 * SECOND }] });
});

test.each([
  [null, "Job must be an object, not null."],
  [{ TaskGroups: {} }, "Job.TaskGroups must be a list, not an object."],
  [{ TaskGroups: [null] }, "Job.TaskGroups[0] must be an object, not null."],
  [{ TaskGroups: [{ Count: 1.5 }] }, "Job.TaskGroups[0].Count must be a whole number, not 1.5."],
  [{ Meta: { a: [] } }, 'Job.Meta["a"] must be text, not a list.'],
])("%j is refused with the path to what is wrong", (input, message) => {
  expect(problems(() => completeJob(input))).toEqual([`nowhere: ${message}`]);
});

test("a driver's config reads the same from blocks, lone maps and quoted values", () => {
  const read = (Config: Record<string, unknown>) => readDriverConfig({ Name: "t", Driver: "exec", Config });
  const common = { command: "a", cap_add: ["CAP_NET_RAW"], device_rules: ["c 10:200 rw"] };
  const config = read({
    ...common,
    args: [1],
    pids_limit: 5,
    oom_kill_group: true,
    memory_swap: 0,
    io_limit: [{ device: "8:0", read_bps: 9 }],
  });
  expect(config).toStrictEqual({
    driver: "exec",
    command: "a",
    args: ["1"],
    capAdd: ["net_raw"],
    capDrop: [],
    pidsLimit: 5,
    cpuHardLimit: false,
    memorySwapMB: 0,
    oomKillGroup: true,
    ioLimits: [{ device: "8:0", readBps: 9 }],
    deviceRules: [{ allow: true, type: "c", major: 10, minor: 200, access: "rw" }],
  });
  expect(
    read({
      ...common,
      args: ["1"],
      pids_limit: "5",
      oom_kill_group: "true",
      memory_swap: "0",
      io_limit: { device: "8:0", read_bps: "9" },
    }),
  ).toEqual(config);
});
