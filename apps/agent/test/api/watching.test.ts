import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, inject, onTestFinished, test, vi } from "vitest";
import { sendEvents } from "../../src/api/events/send-events.ts";
import { stateOfRunner } from "../../src/control/cluster/runner-state.ts";
import { Latch } from "../../src/util/latch.ts";
import { createLog } from "../../src/util/log.ts";
import { eventually, shellJob, startTestAgent } from "./harness.ts";

async function follow(agent, query, token = agent.token) {
  const request = get(`${agent.url}/v1/event/stream?${query}`, { headers: { "X-Nomad-Token": token }, agent: false });
  const [reply] = await once(request, "response");
  const [lines, events] = [[], []];
  createInterface({ input: reply })
    .on("error", () => {})
    .on("line", (line) => {
      lines.push(line);
      events.push(...(JSON.parse(line).Events ?? []));
    });
  const names = () => events.map(({ Topic, Type }) => `${Topic} ${Type}`);
  const until = (name) => eventually(() => expect(names()).toContain(name));
  return { lines, events, names, until, close: () => request.destroy() };
}

function command(agent, ...words) {
  const env = { ...process.env, NOMAD_ADDR: agent.url, NOMAD_TOKEN: agent.token };
  const child = spawn(process.execPath, [inject("cli"), ...words], { env });
  onTestFinished(() => void child.kill());
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (data) => (output += data));
  return { output: () => output, closed: once(child, "close") };
}

function jobWith(ID, group = {}, fields = {}) {
  const job = shellJob(ID, "exec sleep 100", fields);
  Object.assign(job.TaskGroups[0], group);
  return { Job: job };
}
const idle = (ID, fields) => jobWith(ID, { Count: 0 }, fields);
const WEB = { Update: { MinHealthyTime: 1e6 }, Services: [{ Name: "site", Provider: "nomad" }] };

test("a job's life reaches each reader by its topics, keys and namespace", async () => {
  const agent = await startTestAgent();
  const [all, keyed, elsewhere] = await Promise.all(
    ["", "topic=Service:site&topic=Job:web", "namespace=other"].map((query) => follow(agent, query)),
  );
  await agent.json("PUT jobs", idle("bystander"));
  await agent.json("PUT jobs", jobWith("web", WEB));
  await all.until("Job PlanResult");
  await agent.json("DELETE job/web?purge=true");
  const allocation = () => all.events.findLast(({ Topic }) => Topic === "Allocation")?.Payload.Allocation;
  await keyed.until("Service ServiceDeregistration");
  await eventually(() => expect(allocation()?.ClientStatus).toBe("complete"));

  expect(all.lines[0]).toBe("{}");
  expect(all.names()).toEqual(
    expect.arrayContaining(["Allocation PlanResult", "Deployment PlanResult", "Evaluation EvaluationUpdated"]),
  );
  const indexes = all.events.map(({ Index }) => Index);
  expect(indexes).toEqual(indexes.toSorted((a, b) => a - b));
  expect(allocation()).not.toHaveProperty("Job");
  await keyed.until("Job JobDeregistered");
  const of = (topic) => keyed.events.filter(({ Topic }) => Topic === topic);
  expect(of("Job").map(({ Type }) => Type)).toEqual(["JobRegistered", "PlanResult", "JobDeregistered"]);
  expect(of("Service").map(({ Type }) => Type)).toEqual(["ServiceRegistration", "ServiceDeregistration"]);
  expect(keyed.events).toHaveLength(5);
  expect(of("Job")[2]).toMatchObject({ Key: "web", Namespace: "default", Payload: { Deleted: true } });
  expect(elsewhere.names()).toEqual(["Node NodeRegistration"]);
});

test("eligibility, a drain and new metadata are events of the node", async () => {
  const agent = await startTestAgent();
  const reader = await follow(agent, "topic=Node");
  const node = `node/${agent.context.node.ID}`;
  await agent.json("PUT jobs", jobWith("web"));
  await agent.json("PUT client/metadata", { Meta: { rack: "a" } });
  await agent.json(`PUT ${node}/eligibility`, { Eligibility: "ineligible" });
  await agent.json(`PUT ${node}/drain`, { DrainSpec: { Deadline: 60e9 } });
  await reader.until("Node NodeDrain");
  const types = reader.events.map(({ Type }) => Type);
  expect(types.slice(0, 4)).toEqual(["NodeRegistration", "NodeRegistration", "NodeEligibility", "NodeDrain"]);
  expect(reader.events[1].Payload.Node.Meta).toMatchObject({ rack: "a" });
});

test("an index resumes with what changed while nobody read, and the last reader leaves no listener", async () => {
  const agent = await startTestAgent();
  const { scheduler } = agent.context;
  const [onChange, released] = [scheduler.onChange.bind(scheduler), vi.fn()];
  const listening = vi.spyOn(scheduler, "onChange").mockImplementation((listener) => {
    return released.mockImplementation(onChange(listener));
  });
  await agent.json("PUT jobs", idle("before"));
  const { Index } = await agent.json("PUT jobs", idle("missed"));
  expect(listening).not.toHaveBeenCalled();
  const reader = await follow(agent, `topic=Job&index=${Index}`);
  await agent.json("PUT jobs", idle("live"));
  await eventually(() => expect(reader.events.map(({ Key }) => Key)).toEqual(["missed", "live"]));
  reader.close();
  await eventually(() => expect(released).toHaveBeenCalledOnce());
});

test("a reader that stalls is dropped and told where to resume, while another misses nothing", async () => {
  const agent = await startTestAgent();
  const [stall, lines, warn] = [new Latch(), [], vi.fn()];
  const write = (bytes) => lines.push(JSON.parse(bytes)) && stall.promise;
  const context = { ...agent.context, startedAtMs: 0, log: { warn } };
  const request = { wants: ({ Topic }) => Topic === "Job", index: 0, volume: "" };
  const sent = sendEvents(context, request, { signal: new AbortController().signal, write }, 3);
  const other = await follow(agent, "topic=Job");
  const { Index } = await agent.json("PUT jobs", idle("first"));
  for (const name of "abcde") await agent.json("PUT jobs", idle(name));
  await eventually(() => expect(other.events).toHaveLength(6));
  expect(warn).toHaveBeenCalledOnce();
  stall.open();
  await sent;
  expect(lines).toEqual([{}, { Error: expect.stringMatching(`3 events behind.* index=${Index}$`) }]);
});

test("the proxies' token opens the Service topic alone, and an unknown topic is refused", async () => {
  const agent = await startTestAgent();
  const token = readFileSync(join(agent.context.stateDir, "services.token"), "utf8").trim();
  const reader = await follow(agent, "topic=Service:*", token);
  await agent.json("PUT jobs", jobWith("web", WEB));
  await reader.until("Service ServiceRegistration");
  for (const query of ["", "topic=*", "topic=Service&topic=Job", "topic=*:Service"])
    expect((await agent.call(`GET event/stream?${query}`, undefined, { "X-Nomad-Token": token })).status).toBe(403);
  expect(await agent.call("GET event/stream?topic=Jobs")).toMatchObject({
    status: 400,
    text: expect.stringContaining("Ask for Job,"),
  });
  expect((await agent.call("GET event/stream?index=-1")).status).toBe(400);
});

test("a node of a cluster streams its own allocations, and leaves the rest to the servers", async () => {
  const placer = await startTestAgent();
  const { runner, node } = placer.context;
  const context = { runner, node, state: stateOfRunner(placer.context), scheduler: undefined, catalog: undefined };
  const agent = await startTestAgent({ context });
  const reader = await follow(agent, "topic=Allocation");
  const latest = () => reader.events.at(-1)?.Payload.Allocation;
  const ID = await placer.runScript("one", "exec sleep 100");
  await eventually(() => expect(latest()).toMatchObject({ ID, ClientStatus: "running" }));
  const seen = reader.events.length;
  await placer.runScript("two", "true", { Type: "batch" });
  await eventually(() => expect(latest()).toMatchObject({ JobID: "two", ClientStatus: "complete" }));
  expect(reader.events.slice(seen).map(({ Key }) => Key)).not.toContain(ID);
  expect((await agent.call("GET event/stream?topic=Service")).status).toBe(501);
  expect((await agent.call("GET metrics?format=prometheus")).text).not.toContain("nomad_nomad_");
});

test("cgwarden events tells of one job, and says how to go on when the agent leaves", async () => {
  const agent = await startTestAgent();
  await agent.json("PUT jobs", idle("bystander"));
  await agent.json("PUT jobs", jobWith("web", WEB));
  const events = command(agent, "events", "web");
  await eventually(() => expect(events.output()).toMatch(/Deployment +\w{8} web version 0: .*success.*g 1\/1 healthy/));
  await eventually(() => expect(events.output()).toMatch(/Allocation +\w{8} web\.g\[0\]: running; main: Started/));
  await agent.close();
  expect(await events.closed).toEqual([1, null]);
  expect(events.output()).toMatch(/add --index \d+/);
  expect(events.output()).not.toContain("bystander");
});

test("a monitor has a level of its own, and is told of the lines that it was too slow for", async () => {
  const own = [];
  const log = createLog({ logLevel: "error", logJson: false }, (line) => own.push(line));
  const agent = await startTestAgent({ context: { log } });
  const monitor = command(agent, "monitor", "-log-level=DEBUG", "--json");
  await eventually(() => {
    log.debug("hello", { n: 1 });
    expect(monitor.output()).toMatch(/^\{"@level":"debug","@message":"hello",.*"n":1\}$/m);
  });
  for (let line = 0; line < 2000; line++) log.info("flood");
  await eventually(() => expect(monitor.output()).toMatch(/lost lines.*"lines":14\d\d/));
  expect(own).toEqual([]);
  expect((await agent.call("GET agent/monitor?log_level=loud")).status).toBe(400);
  expect((await agent.call("GET agent/monitor?node_id=another")).status).toBe(404);
});

test("a filter sees the whole record, and pages count only what it accepts", async () => {
  const agent = await startTestAgent();
  for (const ID of "abcde") await agent.json("PUT jobs", idle(ID, { Meta: { odd: `${"ace".includes(ID)}` } }));
  const query = new URLSearchParams({ filter: "Meta.odd == true and TaskGroups.0.Count == 0", per_page: "2" });
  const first = await agent.call(`GET jobs?${query}`);
  const second = await agent.call(`GET jobs?${query}&next_token=${first.headers["x-nomad-nexttoken"]}`);
  expect([first, second].map(({ text }) => JSON.parse(text).map(({ ID }) => ID))).toEqual([["a", "c"], ["e"]]);
  expect(second.headers).not.toHaveProperty("x-nomad-nexttoken");
  for (const list of ["evaluations", "nodes"]) {
    expect(await agent.json(`GET ${list}?filter=ID+==+x`)).toEqual([]);
    expect(await agent.json(`GET ${list}?filter=ID+!=+x`)).not.toEqual([]);
  }
});

test("a search finds by prefix and by part of a name, within the namespace", async () => {
  const agent = await startTestAgent();
  for (const ID of ["my-web", "web-prod", "web"]) await agent.json("PUT jobs", idle(ID));
  await agent.json("PUT var/web/key", { Items: { a: "b" } });
  const { Matches } = await agent.json("PUT search", { Prefix: "web", Context: "all" });
  expect(Matches).toMatchObject({ jobs: ["web", "web-prod"], vars: ["web/key"], allocs: [] });
  const fuzzy = await agent.json("PUT search/fuzzy", { Text: "WEB", Context: "jobs" });
  expect(fuzzy.Matches.jobs.map(({ ID }) => ID)).toEqual(["web", "web-prod", "my-web"]);
  expect((await agent.json("PUT search?namespace=x", { Prefix: "", Context: "jobs" })).Matches).toEqual({ jobs: [] });
  expect((await agent.json("PUT search", { Prefix: "de", Context: "all" })).Matches.namespaces).toEqual(["default"]);
  expect((await agent.call("PUT search", { Context: "job" })).status).toBe(400);
});

test("a job that does not fit shows in the summary and blocked-evaluation metrics, until it is stopped", async () => {
  const agent = await startTestAgent();
  const big = jobWith("big", { Count: 2 });
  big.Job.TaskGroups[0].Tasks[0].Resources.MemoryMB = 5000;
  await agent.json("PUT jobs", big);
  const scrape = async () => (await agent.call("GET metrics?format=prometheus")).text.split("\n");
  expect(await scrape()).toEqual(
    expect.arrayContaining([
      'nomad_nomad_job_summary_queued{host="node-one",job="big",namespace="default",task_group="g"} 2',
      'nomad_nomad_blocked_evals_job_memory{host="node-one",job="big",namespace="default"} 10000',
      'nomad_nomad_blocked_evals_total_blocked{host="node-one"} 1',
      'nomad_nomad_job_status_pending{host="node-one"} 1',
    ]),
  );
  await agent.json("DELETE job/big");
  expect(await scrape()).toContain('nomad_nomad_blocked_evals_total_blocked{host="node-one"} 0');
});
