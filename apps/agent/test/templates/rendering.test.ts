import { mkdirSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { admitJob, parseJob } from "@cgwarden/jobspec";
import { expect, test } from "vitest";
import { JOB_FEATURES } from "../../src/node/features.ts";
import { jobText, service } from "../services/job-text.ts";
import { serve } from "../services/support.ts";
import { item, template } from "./job-text.ts";
import { soon, startTemplateRig } from "./support.ts";

const admit = (task) => admitJob(parseJob(jobText({ task })), { features: JOB_FEATURES });

async function outcome(task, options = {}) {
  const rig = await startTemplateRig(options);
  await rig.put({ a: "one", password: "hunter2" });
  await rig.submit({ task: typeof task === "function" ? task(rig) : task });
  await soon(() => rig.status()).toMatch(/running|failed/);
  return { rig, text: rig.file("local/f"), failure: rig.said("Setup Failure")[0] };
}

test.each([
  ['a\n{{ plugin "x" }}', /the function "plugin" on line 2 of the template is not supported/],
  ["{{ caRoots }}", /the function "caRoots" .* is not supported/],
  ['{{ nomadVars "x" }}', /"nomadVars" .* is not defined.*nomadVar/],
  ["{{ if true }}", /line 1 of the template cannot be parsed/],
])("%j is refused at submission", async (data, message) => {
  await expect(admit(template("local/f", data))).rejects.toThrow(message);
});

test.each([
  ['change_mode = "script"', /needs a change_script/],
  ['change_mode = "signal";change_signal = "SIGHOP"', /unknown signal "SIGHOP"/],
  ['source = "local/in"', /source or data, not both/],
  ['wait {;min = "2s";max = "1s";}', /min must not be more than its max/],
])("a template with %s is refused", async (more, message) => {
  await expect(admit(template("local/f", "x", more))).rejects.toThrow(message);
});

test("a source is read from the task's folder, with its own delimiters and mode", async () => {
  const first = template("local/in", '[[ env "NOMAD_TASK_NAME" ]] {{ "{{" }}');
  const second = template(
    "local/f",
    "",
    'source = "local/in";left_delimiter = "[[";right_delimiter = "]]";perms = "750"',
  );
  const rig = await startTemplateRig();
  await rig.submit({ task: second });
  await soon(() => rig.said("Setup Failure")[0]).toMatch(/its source local\/in is not in the task's folder/);
  const writer = `task "w" {\ndriver = "raw_exec"\nlifecycle { hook = "prestart" }\nconfig {\ncommand = "exit"\nargs = ["0"]\n}\n${first.replace("local/in", "../t/local/in")}}`;
  await rig.submit({ name: "two", task: second, group: writer });
  await soon(() => rig.file("local/f", "two")).toBe("t {{");
  expect(statSync(rig.pathOf("local/f", "two")).mode & 0o777).toBe(0o750);
});

test("the host's files are out of reach, by path and by link, unless the config allows them", async () => {
  const host = (rig) => {
    writeFileSync(join(rig.dataDir, "host"), "of the host");
    return template("local/f", `{{ file "${rig.dataDir}/host" }}`);
  };
  expect((await outcome(host)).failure).toMatch(/outside the allocation's folder.*disable_file_sandbox/);
  expect((await outcome(template("local/f", '{{ file "../../x" }}'))).failure).toMatch(
    /escapes the allocation's folder/,
  );
  expect((await outcome(host, { template: { disableSandbox: true } })).text).toBe("of the host");

  const rig = await startTemplateRig();
  host(rig);
  await rig.submit({ task: template("local/f", `${item("a")}{{ file (nomadVar "nomad/jobs/web").a.Value }}`) });
  await soon(() => rig.own.asked.length).toBeGreaterThan(0);
  mkdirSync(rig.pathOf("local"), { recursive: true });
  symlinkSync(join(rig.dataDir, "host"), rig.pathOf("local/link"));
  await rig.put({ a: "local/link" });
  await soon(() => rig.said("Setup Failure")[0]).toMatch(/file\(local\/link\).*escapes/);
});

test("function_denylist closes executeTemplate by default, and takes patterns", async () => {
  const task = template("local/f", '{{ define "a" }}x{{ end }}{{ executeTemplate "a" | sprig_upper }}');
  expect((await outcome(task)).failure).toMatch(/executeTemplate.*function_denylist/);
  expect((await outcome(task, { template: { functionDenylist: [] } })).text).toBe("X");
  expect((await outcome(task, { template: { functionDenylist: ["sprig_*"] } })).failure).toMatch(/sprig_upper/);
});

test("a missing key is empty, or an error with error_on_missing_key", async () => {
  expect((await outcome(template("local/f", `<${item("none")}>`))).text).toBe("<>");
  const { failure } = await outcome(template("local/f", item("none"), "error_on_missing_key = true"));
  expect(failure).toMatch(/^Template failed: local\/f: line 1, .*no entry for key "none"/);
});

test.each([
  ['{{ (nomadVar "nomad/jobs/web").password.Value | toUpper | parseInt }}', ""],
  ['{{ range (nomadVar "nomad/jobs/web").password.Value }}{{ end }}', ""],
  [`${item("password")} is no assignment`, "env = true"],
])("the error of %s does not show the secret", async (data, more) => {
  const { rig, failure } = await outcome(template("local/f", data, more));
  expect(failure).toMatch(/^Template failed: local\/f: line 1/i);
  expect(JSON.stringify(rig.events)).not.toMatch(/hunter2/i);
});

test.each([
  ["{{ range 100000000 }}{{ range 100000000 }}{{ end }}{{ end }}", /steps/],
  ['{{ define "a" }}{{ template "a" }}{{ end }}{{ template "a" }}', /dep|deep/],
  ['{{ $a := "xx" }}{{ range 64 }}{{ $a = print $a $a }}{{ end }}', /limit/],
  ['{{ range 100000 }}{{ nomadService (print "s" .) }}{{ end }}', /limit of 2000 queries/],
])("%s fails with its cause, and another task goes on", async (data, cause) => {
  const { rig } = await outcome(template("local/f", item("a"), 'change_mode = "noop"'));
  await rig.submit({ name: "wild", task: template("local/f", data) });
  await soon(() => rig.status("wild")).toBe("failed");
  expect(rig.said("Setup Failure")[0]).toMatch(cause);
  await rig.put({ a: "two" });
  await soon(() => rig.file("local/f")).toBe("two");
  expect(rig.status()).toBe("running");
});

test("with use_local_catalog, service and services read the agent's own catalogue", async () => {
  const data = '{{ range services }}{{ .Name }}{{ end }} {{ range service "b.db" }}{{ .Status }}{{ .Tags }}{{ end }}';
  const { rig } = await outcome(template("local/f", data, 'change_mode = "noop"'), {
    consul: { useLocalCatalog: true },
  });
  await rig.submit({ name: "db", group: service("consul", "db", 'port = "http";tags = ["b", "a"]') });
  await soon(() => rig.file("local/f")).toBe("db passing[a b]");
});

test.each([
  [false, undefined],
  [true, "the agent's"],
])(
  "with use_client_consul_token = %s, Consul gets the token %s, and the job's namespace",
  async (useClientConsulToken, token) => {
    const seen = [];
    const { port } = await serve(({ url, headers }, reply) => {
      if (url.startsWith("/v1/kv/")) seen.push([url, headers["x-consul-token"]]);
      if (!url.includes("index=")) reply.writeHead(404, { "X-Consul-Index": "7" }).end();
    });
    const task = `consul { namespace = "team" }\n${template("local/f", '{{ keyOrDefault "a b#c" "none" }}')}`;
    const consul = { address: `127.0.0.1:${port}`, token: "the agent's" };
    expect((await outcome(task, { consul, template: { useClientConsulToken } })).text).toBe("none");
    expect(seen[0]).toEqual(["/v1/kv/a%20b%23c?ns=team", token]);
  },
);
