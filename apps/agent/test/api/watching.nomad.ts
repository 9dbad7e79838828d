// nomad: 1.11.3
// timeout: 600
import assert from "node:assert/strict";
import { get } from "node:http";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { freePorts, nomadPath, run, start, traefikPath, waitFor } from "@cgwarden/vm/host";
import { jobText, service, webServer } from "../services/job-text.ts";
import { deployments, type Program, startDevAgent, submit, until } from "../services/real-programs.ts";

// biome-ignore lint/suspicious/noExplicitAny: their JSON
type Json = any;

const [ours, real] = await Promise.all([startDevAgent("ours"), startDevAgent("Nomad")]);
after(() => Promise.all([ours, real].map(({ process }) => process.stop("SIGINT"))));

const onBoth = <T>(act: (agent: Program) => Promise<T>): Promise<[T, T]> => Promise.all([act(ours), act(real)]);
const alike = async (act: (agent: Program) => Promise<unknown>, what?: string): Promise<void> => {
  const [actual, expected] = await onBoth(act);
  assert.deepEqual({ what, answer: actual }, { what, answer: expected });
};

const streams = new Map([ours, real].map((agent) => [agent, [] as Json[]]));
for (const [{ address }, events] of streams) {
  get(`http://${address}/v1/event/stream`, (reply) => {
    createInterface({ input: reply })
      .on("error", () => {})
      .on("line", (line) => events.push(...(JSON.parse(line).Events ?? [])));
  });
}

await onBoth(async (agent) => {
  for (const name of ["web", "web-prod", "api", "my-web"]) {
    const text = jobText({ name, group: service("nomad", "site", `port = "http";tags = ["${name}", "x"]`) });
    await submit(agent, text.replace("{", name.startsWith("web") ? '{\nmeta { team = "red" }\npriority = 70' : "{"));
    await deployments(agent, name, ["successful"]);
  }
  await submit(agent, jobText({ name: "big", group: "count = 2" }).replace("memory = 32", "memory = 900000"));
  await until(async () => (await agent.api("evaluations?status=blocked")).length, 1);
});

const FILTERS = {
  jobs: [
    ...['ID == "web"', "ID != web and Priority == 50", '"web" in ID', 'ID not contains "-"', "ID matches `^w.b$`"],
    ...['Meta.team == "red"', 'Meta["team"] != "red"', "team in Meta", "Meta is empty", '"/Meta/team" == red'],
    ...["Periodic is nil and ParameterizedJob is nil", 'ParentID == "" and Stop == false', '"*" in Datacenters'],
    ...["ID == api or ID == big and Priority == 70", "not (ID == api or ID == big)", "TaskGroups.0.Count == 2"],
    "any TaskGroups as g { any g.Tasks as t { t.Resources.MemoryMB == 32 } }",
    ...["all Meta as key, value { value == blue }", "any Meta as key { key == team }", "Update is not nil"],
    ...["ID", "ID = web", "Nothing == 1", "Priority == high", "Priority > 1", "ID matches `(`", "Datacenters == x"],
  ],
  allocations: [
    ...['ClientStatus == "running" and JobID contains "web"', "Job.Priority == 70", 'TaskStates.t.State == "running"'],
    ...['TaskStates["t"].Restarts != 0', "DeploymentStatus.Healthy == true", 'PreviousAllocation == ""'],
  ],
  evaluations: ['Status == "blocked"', 'TriggeredBy == "job-register" and NodeID == ""', 'PreviousEval != ""'],
  deployments: ['Status == "successful"', "TaskGroups.g.DesiredTotal == 2"],
  nodes: ['Attributes["kernel.name"] == linux', "Drivers.raw_exec.Healthy == true", "Meta.rack == a"],
  "service/site": ['Tags contains "web"', "api not in Tags", "any Tags as tag { tag matches `^web` }"],
};

const nameOf = ({ JobID, Name }: Json): string => JobID ?? Name;

test("filters choose the same records as Nomad's, and are refused where Nomad's are", async () => {
  for (const [list, filters] of Object.entries(FILTERS)) {
    for (const filter of filters) {
      await alike(async ({ address }) => {
        const reply = await fetch(`http://${address}/v1/${list}?${new URLSearchParams({ filter })}`);
        return reply.ok ? ((await reply.json()) as Json[]).map(nameOf).sort() : reply.status;
      }, `${list}: ${filter}`);
    }
  }
});

test("pages hold the same records as Nomad's, in the same order", async () => {
  for (const list of ["jobs?", "jobs?prefix=web", "jobs?filter=Priority+==+50", "allocations?", "deployments?"]) {
    for (const paging of ["per_page=2", "per_page=1&reverse=true"]) {
      await alike(async ({ address }) => {
        const pages: string[][] = [];
        for (let token: string | null = ""; token !== null; ) {
          const reply: Response = await fetch(`http://${address}/v1/${list}&${paging}&next_token=${token}`);
          pages.push(((await reply.json()) as Json[]).map(nameOf));
          token = reply.headers.get("X-Nomad-NextToken") || null;
        }
        return pages;
      }, `${list}&${paging}`);
    }
  }
});

test("searches find what Nomad's do", async () => {
  await alike(async ({ api }) => (await api("search", { Prefix: "web", Context: "jobs" })).Matches);
  for (const Text of ["WEB", "sit", "slee"]) {
    await alike(async ({ api }) => {
      const { Matches } = await api("search/fuzzy", { Text, Context: "jobs" });
      return Object.entries<Json[]>(Matches)
        .flatMap(([kind, matches]) =>
          matches.map(({ ID, Scope }, place) => [kind, kind === "jobs" && place, ID, Scope]),
        )
        .sort();
    }, Text);
  }
});

test("job, summary and blocked-evaluation metrics have Nomad's names, labels and values", async () => {
  const read = async ({ address }: Program): Promise<string[]> => {
    const text = await (await fetch(`http://${address}/v1/metrics?format=prometheus`)).text();
    const lines = text.split("\n").filter((line) => /^nomad_nomad_(job_summary|job_status|blocked_evals)_/.test(line));
    return lines.map((line) => line.replace(/host="[^"]*"/, "host").replace(/\S+$/, (value) => `${+value}`)).sort();
  };
  const expected = await read(ours);
  assert.ok(expected.length > 40);
  await waitFor(async () => `${await read(real)}` === `${expected}`, { timeoutMs: 20_000 }).catch(async () =>
    assert.deepEqual(expected, await read(real)),
  );
});

test("Nomad's CLI resolves an id, lists the server and follows the log", async () => {
  const options = { env: { NOMAD_ADDR: `http://${ours.address}` } };
  const nomad = async (...words: string[]): Promise<string> => {
    const { code, output } = await run([nomadPath("1.11.3"), ...words], options);
    assert.equal(code, 0, output);
    return output;
  };
  assert.match(await nomad("status"), /^web-prod +service/m);
  assert.match(await nomad("status", "web"), /^ID += web$/m);
  for (const list of ["allocations", "evaluations", "deployments", "nodes"]) {
    const short = (await ours.api(list))[0].ID.slice(0, 8);
    assert.match(await nomad("status", short), new RegExp(`^ID += ${short}`, "m"));
  }
  assert.match(await nomad("server", "members"), /^node\.global +127\.0\.0\.1 +\d+ +alive +true/m);
  assert.match(await nomad("node", "status", "-filter", 'Name == "node"'), /ready/);
  assert.match(await nomad("eval", "list", "-per-page", "1"), /-page-token/);
  assert.match(await nomad("operator", "api", "-X", "GET", "-filter", 'ID == "api"', "/v1/jobs"), /^\[\{"ID":"api"/);
  const monitor = start([nomadPath("1.11.3"), "monitor", "-log-level=DEBUG", "-server-id=leader"], options);
  try {
    await waitFor(() => ours.api("job/none").catch(() => /\[DEBUG\] request refused/.test(monitor.output())));
  } finally {
    await monitor.stop("SIGKILL");
  }
});

test("every event of a job's life is one that Nomad sends too, with its keys and its fields", async () => {
  await onBoth(async (agent) => {
    await agent.api("job/api", undefined, "DELETE");
    await until(async () => (await agent.api("job/api")).Status, "dead");
    await agent.api("job/api?purge=true", undefined, "DELETE");
    await waitFor(() => streams.get(agent)?.some(({ Payload }) => Payload.Deleted));
  });
  const outline = (event: Json): string => {
    const { Topic, Type, Namespace, FilterKeys, Payload } = event;
    const parts = Object.keys(Payload).filter((part) => Payload[part]);
    return `${Topic} ${Type} in "${Namespace}", ${FilterKeys?.length} keys, ${Object.keys(event).sort()}: ${parts.sort()}`;
  };
  const [sent = [], known = []] = [...streams.values()].map((events) => [...new Set(events.map(outline))].sort());
  assert.deepEqual(
    sent.filter((kind) => !known.includes(kind)),
    [],
    known.join("\n"),
  );
  assert.equal(new Set(sent.map((kind) => kind.split(" ")[0])).size, 6);
});

test("Traefik's Nomad provider learns of a service by watching, with no polling", async (context) => {
  const [port] = await freePorts(1);
  const settings = [
    `endpoint.address=http://${ours.address}`,
    "exposedbydefault=false",
    "watch=true",
    "refreshinterval=1h",
  ];
  const traefik = start([
    ...[traefikPath(), "--global.checknewversion=false", "--global.sendanonymoususage=false", "--log.level=debug"],
    ...[`--entrypoints.web.address=127.0.0.1:${port}`, ...settings.map((setting) => `--providers.nomad.${setting}`)],
  ]);
  context.after(() => traefik.stop("SIGKILL"));
  await traefik.waitForOutput(/Configuration received.*providerName\S*nomad/);
  const answer = async (): Promise<string> => (await fetch(`http://127.0.0.1:${port}/`)).text();
  const tags = ["traefik.enable=true", "traefik.http.routers.front.rule=PathPrefix(`/`)"];
  const group = service("nomad", "front", `port = "http";tags = ${JSON.stringify(tags)}`);
  await submit(ours, jobText({ name: "front", argv: webServer("hello"), group }));
  await until(answer, "hello 0");
  await ours.api("job/front", undefined, "DELETE");
  await until(answer, "404 page not found\n");
});
