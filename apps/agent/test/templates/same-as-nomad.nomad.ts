// nomad: 1.11.3
// timeout: 600
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { waitFor } from "@cgwarden/vm/host";
import { jobText, service } from "../services/job-text.ts";
import { type Program, startConsul, startDevAgent, submit, until } from "../services/real-programs.ts";
import { template } from "./job-text.ts";

const VAR = 'nomadVar "nomad/jobs/web"';
const CASES = [
  '{{ env "NOMAD_TASK_NAME" }} {{ env "none" }} {{ env "node.datacenter" }} {{ env "attr.kernel.name" }} {{ env "OWN" }}',
  '{{ envOrDefault "none" "d" }} {{ envOrDefault "EMPTY" "d" }} {{ mustEnv "NOMAD_JOB_ID" }}',
  '{{ key "app/a" }} {{ key "/app/b@dc1" }} <{{ key "app/empty" }}> <{{ key "" }}> {{ key "app/sub/c d" }}',
  '{{ keyExists "app/a" }} {{ keyExists "app/empty" }} {{ keyExists "none" }} {{ keyExists "" }}',
  '{{ keyOrDefault "none" "d" }} {{ keyOrDefault "app/empty" "d" }} {{ keyOrDefault "app/a" "d" }}',
  '{{ ls "app" | toJSON }} {{ safeLs "app/" | toJSON }} {{ ls "none" }} {{ ls "none" | toJSON }}',
  '{{ tree "app" | toJSON }} {{ safeTree "app/sub" | explode | toJSON }} {{ tree "app" | byKey | toJSON }}',
  '{{ range service "api" }}{{ .ID }} {{ .Name }} {{ .Address }}:{{ .Port }} {{ .Tags }} {{ .Status }} {{ .ServiceMeta }} {{ .Weights }} {{ .ServiceTaggedAddresses }};{{ end }}',
  '{{ range service "api" }}{{ .Node }} {{ .NodeID }} {{ .NodeAddress }} {{ .NodeMeta }} {{ .NodeTaggedAddresses }} <{{ .ServiceMeta.none }}>{{ range .Checks }} {{ .CheckID }} {{ .Status }}{{ end }};{{ end }}',
  '{{ range service "api|any" }}{{ .ID }} {{ .Status }};{{ end }} {{ range service "api" "critical,warning" }}{{ .ID }};{{ end }}',
  '{{ range service "blue.api@dc1" }}{{ .ID }} {{ .Tags | join "," }} {{ .Tags | contains "a" }}{{ end }} {{ service "none" }} {{ len (service "api~_agent") }}',
  '{{ range $tag, $all := service "api" | byTag }}{{ $tag }}={{ len $all }} {{ end }}{{ range $v, $all := service "api" | byMeta "v" }}{{ $v }} {{ end }}',
  '{{ range services }}{{ if not (eq .Name "nomad" "nomad-client") }}{{ . | toJSON }}{{ end }}{{ end }}',
  "{{ nodes | toJSON }} {{ datacenters }} {{ datacenters true | toJSON }}",
  '{{ with node }}{{ .Node | toJSON }}{{ range .Services }}{{ if eq .Service "api" }}{{ . | toJSON }}{{ end }}{{ end }}{{ end }} {{ with node "one" }}{{ .Node.Node }}{{ end }} {{ with node "none" }}{{ .Node }}{{ end }}',
  `{{ with ${VAR} }}{{ .a }} {{ .a.Value }} {{ .a.Key }} <{{ .none }}> {{ index . "b-c" }} {{ len . }}{{ end }}`,
  `{{ with ${VAR} }}{{ .Keys }} {{ .Values }} {{ .Tuples }} {{ .ItemsMap }} {{ .Metadata }} {{ .Parent.Path }} {{ .a.Metadata.Namespace }}{{ end }}`,
  `{{ with ${VAR} }}{{ range $k, $v := . }}{{ $k }}={{ $v }} {{ printf "%s %q %v" $v $v $v }};{{ end }} {{ toJSON . }} {{ toJSON .a }}{{ end }}`,
  `{{ with ${VAR} }}{{ if .none }}yes{{ else }}no{{ end }} {{ .a | sprig_quote }} {{ . }} {{ .a.String | toUpper }}{{ end }}`,
  '{{ nomadVarExists "nomad/jobs/web" }} {{ nomadVarExists "nomad/jobs/web/g/t" }} {{ with nomadVar "/nomad/jobs/web/g@default" }}{{ .x }}{{ end }}',
  '{{ nomadVarList "nomad/jobs/web" }} {{ range nomadVarListSafe "nomad/jobs/web/" }}{{ .Path }} {{ .Namespace }} {{ gt .ModifyTime.Time.Year 2000 }}{{ end }} {{ nomadVarList "none" }}',
  '{{ nomadServices | toJSON }} {{ range nomadService "db" }}{{ .Name }} {{ .Tags }} {{ .JobID }} {{ .Datacenter }} {{ len .AllocID }};{{ end }}',
  '{{ len (nomadService "a.db") }} {{ nomadService "c.db" }} {{ nomadService "none" }} {{ len (nomadService 2 "k" "db") }} {{ len (nomadService 9 "k" "db") }}',
];

let consul: Program;
const agents: Program[] = [];
const rendered: string[][] = [];

async function render(agent: Program): Promise<string[]> {
  await agent.api("var/nomad/jobs/web", { Items: { a: "one", "b-c": 'say "é" <b>' } });
  await agent.api("var/nomad/jobs/web/g", { Items: { x: "y" } });
  const db = service("nomad", "db", 'port = "http";tags = ["b", "a"]');
  await submit(agent, jobText({ name: "db", group: `count = 3\n${db}` }));
  await until(async () => (await agent.api("service/db")).length, 3);
  const templates = CASES.map((data, index) => template(`local/${index}`, data, 'change_mode = "noop"'));
  await submit(agent, jobText({ task: `env {\nOWN = "x"\nEMPTY = ""\n}\n${templates.join("")}` }));
  const { ID, ClientStatus, TaskStates } = await waitFor(async () => {
    const [allocation] = await agent.api("job/web/allocations");
    return allocation.ClientStatus !== "pending" && allocation;
  });
  assert.equal(ClientStatus, "running", JSON.stringify(TaskStates.t.Events.map((event) => event.DisplayMessage)));
  const read = (index: number): Promise<Response> =>
    fetch(`http://${agent.address}/v1/client/fs/cat/${ID}?path=t/local/${index}`);
  return Promise.all(CASES.map(async (_data, index) => (await read(index)).text()));
}

before(async () => {
  consul = await startConsul();
  const keys = { "app/a": "1", "app/b": "two\nlines", "app/empty": "", "app/sub/": "", "app/sub/c d": "é", apple: "x" };
  for (const [key, body] of Object.entries(keys))
    await fetch(`http://${consul.address}/v1/kv/${key}`, { method: "PUT", body });
  const instances = [
    { ID: "api-2", Tags: ["blue", "a"], Address: "10.0.0.2", Meta: { v: "2" }, Weights: { Passing: 5, Warning: 1 } },
    { ID: "api-1" },
    { ID: "api-3", Check: { TTL: "1h", Status: "critical" } },
    { ID: "api-4", Check: { TTL: "1h", Status: "warning" } },
  ];
  for (const instance of instances) await consul.api("agent/service/register", { Name: "api", Port: 80, ...instance });
  await until(async () => (await consul.api("health/service/api")).length, instances.length);
  for (const kind of ["ours", "Nomad"] as const) agents.push(await startDevAgent(kind, consul));
  for (const agent of agents) rendered.push(await render(agent));
});

after(async () => {
  await Promise.all(agents.map(({ process }) => process.stop("SIGINT")));
  await consul?.process.stop();
});

for (const [index, data] of CASES.entries()) test(data, () => assert.equal(rendered[0]?.[index], rendered[1]?.[index]));

test("a key that changes in Consul, or first appears, reaches the file", async () => {
  const [ours] = agents as [Program];
  const [{ ID }] = await ours.api("job/web/allocations");
  await fetch(`http://${consul.address}/v1/kv/none`, { method: "PUT", body: "here" });
  await fetch(`http://${consul.address}/v1/kv/app/a`, { method: "PUT", body: "9" });
  await until(
    async () => (await fetch(`http://${ours.address}/v1/client/fs/cat/${ID}?path=t/local/4`)).text(),
    "here d 9",
  );
});
