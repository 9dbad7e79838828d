import { expect, test } from "vitest";
import { defaultAgentConfig } from "../../src/config/agent-config.ts";
import { eventually, shellJob, startTestAgent } from "./harness.ts";

const SLEEP = "exec sleep 60";

test("a job comes back completed, with its source, under an id that holds a slash", async () => {
  const { json } = await startTestAgent();
  const { EvalID } = await json("PUT jobs", {
    Job: shellJob("a/b?c", SLEEP),
    Submission: { Source: "text", Format: "hcl2" },
  });
  expect(await json("GET job/a%2Fb%3Fc")).toMatchObject({ ID: "a/b?c", Type: "service", Priority: 50, Version: 0 });
  expect(await json("GET job/a%2Fb%3Fc/submission?version=0")).toMatchObject({ Source: "text" });
  expect(await json(`GET evaluation/${EvalID}`)).toMatchObject({ Status: "complete", FailedTGAllocs: null });
  const [{ ID }] = await json(`GET evaluation/${EvalID}/allocations`);
  expect(await json(`GET allocation/${ID}`)).toMatchObject({
    Job: { Version: 0 },
    Metrics: {},
    Resources: { CPU: 10, DiskMB: 300 },
    TaskResources: { main: { CPU: 10, MemoryMB: 32 } },
  });
});

test("an offer of HTTP/2 is ignored", async () => {
  const { call, token } = await startTestAgent();
  const headers = {
    "X-Nomad-Token": token,
    Connection: "Upgrade, HTTP2-Settings",
    Upgrade: "h2c",
    "HTTP2-Settings": "",
  };
  expect((await call("PUT jobs", { Job: shellJob("j", SLEEP) }, headers)).status).toBe(200);
});

test("times are integer nanoseconds, never in exponent form", async () => {
  const { call, runScript } = await startTestAgent();
  const { text } = await call(`GET allocation/${await runScript("j", SLEEP)}`);
  for (const field of ["CreateTime", "SubmitTime", "Time"]) expect(text).toMatch(new RegExp(`"${field}":\\d{19}[,}]`));
});

test("a blocking query waits for a change or for its time, and then answers", async () => {
  const { call, json } = await startTestAgent();
  const index = (await call("GET jobs")).headers["x-nomad-index"];
  const blocked = call(`GET jobs?index=${index}&stale=`);
  expect(await call(`GET jobs?index=${index}&wait=50ms`)).toMatchObject({
    text: "[]",
    headers: { "x-nomad-index": index },
  });
  await json("PUT jobs", { Job: shellJob("j", SLEEP) });
  expect(JSON.parse((await blocked).text)).toMatchObject([{ ID: "j", JobSummary: {} }]);
  expect(Number((await blocked).headers["x-nomad-index"])).toBeGreaterThan(Number(index));
});

test("lists go by namespace, prefix and page, with an exact match first", async () => {
  const { call, json } = await startTestAgent();
  for (const id of ["web-2", "web", "db", "web-1"]) await json("PUT jobs", { Job: shellJob(id, SLEEP) });
  const ids = async (route) => (await json(route)).map(({ ID }) => ID);
  expect(await ids("GET jobs?prefix=web&per_page=2")).toEqual(["web", "web-1"]);
  const token = (await call("GET jobs?prefix=web&per_page=2")).headers["x-nomad-nexttoken"];
  expect(await ids(`GET jobs?prefix=web&per_page=2&next_token=${token}`)).toEqual(["web-2"]);
  expect(await ids("GET jobs?namespace=other")).toEqual([]);
  expect(await ids("GET jobs?namespace=*")).toHaveLength(4);
});

test("validate and plan answer without changing anything", async () => {
  const { json } = await startTestAgent();
  const misspelt = JSON.parse(JSON.stringify(shellJob("j", SLEEP)).replace("command", "comand"));
  expect((await json("PUT validate/job", { Job: misspelt })).Error).toContain("comand");
  expect((await json("PUT validate/job", { Job: shellJob("j", SLEEP) })).Error).toBe("");
  expect(await json("PUT job/j/plan", { Job: shellJob("j", SLEEP), Diff: true })).toMatchObject({
    Annotations: { DesiredTGUpdates: { g: { Place: 1 } } },
    Diff: { Type: "Added" },
  });
  expect(await json("GET jobs")).toEqual([]);
});

test("a job parsed by the agent cannot read the agent's files", async () => {
  const { call, json, tokenFile, token } = await startTestAgent();
  expect(await json("POST jobs/parse", { JobHCL: 'job "j" {}' })).toMatchObject({ ID: "j" });
  const reply = await call("POST jobs/parse", { JobHCL: `job "j" {\n meta { x = file("${tokenFile}") }\n}` });
  expect(reply.status).toBe(400);
  expect(reply.text).not.toContain(token);
});

test("a task's file is served as inert text, and its secrets not at all", async () => {
  const { call, runScript } = await startTestAgent();
  const id = await runScript("j", `echo x > secrets/key; echo '<script>' > local/page.html; ${SLEEP}`);
  await eventually(async () =>
    expect(await call(`GET client/fs/cat/${id}?path=main/local/page.html`)).toMatchObject({
      text: "<script>\n",
      headers: { "content-type": "text/plain; charset=utf-8", "x-content-type-options": "nosniff" },
    }),
  );
  for (const path of ["main/secrets/key", "%2e%2e/%2e%2e/client/api.token"]) {
    expect((await call(`GET client/fs/cat/${id}?path=${path}`)).status).toBe(403);
  }
});

test("a node that servers manage serves reads, and refuses writes with their address", async () => {
  const config = { client: { ...defaultAgentConfig.client, servers: ["nomad.example:4647"] } };
  const { call } = await startTestAgent({ config, context: { scheduler: undefined } });
  for (const route of ["PUT jobs", "DELETE job/j", "PUT job/j/scale", "PUT job/j/plan", "PUT allocation/x/stop"]) {
    expect(await call(route)).toMatchObject({ status: 501, text: expect.stringContaining("nomad.example:4647") });
  }
  for (const route of ["jobs", "allocations", "nodes", "agent/health", "metrics"]) {
    expect((await call(`GET ${route}`)).status).toBe(200);
  }
});

test("metrics have Nomad's names, escape their labels and leave out what is unknown", async () => {
  const { call, json, runScript, context } = await startTestAgent();
  const id = await runScript('say"\\hi', SLEEP);
  const pressure = { memory: { some: { totalMicros: 2_500_000 } } };
  context.runner.get(id).stats = async () => ({ main: { memory: { usageBytes: 7, oomKills: 2 }, pressure } });
  const { text } = await call("GET metrics?format=prometheus");
  const labels = `alloc_id="${id}",host="node-one",job="say\\"\\\\hi",namespace="default",task="main",task_group="g"`;
  expect(text.split("\n")).toEqual(
    expect.arrayContaining([
      `nomad_client_allocs_memory_usage{${labels}} 7`,
      `nomad_client_allocs_memory_allocated{${labels}} ${32 * 2 ** 20}`,
      `nomad_client_allocs_oom_killed{${labels}} 2`,
      `nomad_client_allocs_restart{${labels}} 0`,
      `cgwarden_task_pressure_stalled_seconds_total{${labels},resource="memory",kind="some"} 2.5`,
    ]),
  );
  expect(text).not.toMatch(/memory_swap|NaN|undefined/);
  expect((await json("GET metrics")).Gauges).toContainEqual(
    expect.objectContaining({ Name: "nomad.client.allocs.memory.usage", Value: 7 }),
  );
});
