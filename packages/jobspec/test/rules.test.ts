import { expect, test } from "vitest";
import { acceptJob, completeJob, findUnsupported, formatJob, loadJob, parseJob } from "../src/index.ts";
import { readSettings } from "../src/internal.ts";
import { INVALID, INVALID_HERE, VALID, WITH_SERVICES } from "./rule-cases.ts";
import { jobWith, problems, sample } from "./support.ts";

test.each([...INVALID, ...INVALID_HERE])("%j is refused at its line", (parts, expected) => {
  expect(problems(() => loadJob(jobWith(parts)))).toContainEqual(expect.stringMatching(expected));
});

test.each(VALID)("%j is valid", (parts) => {
  expect(problems(() => loadJob(jobWith(parts)))).toEqual([]);
});

test("a misspelt driver setting shows the file, line, column, the line itself and the near miss", () => {
  const text = jobWith({}).replace("command", "  comand");
  expect(() => loadJob(text, { filename: "web.nomad.hcl" })).toThrow(
    [
      'web.nomad.hcl:6:3: Group "g", task "t": the config of raw_exec has no "comand". Did you mean "command"?',
      '  6 |   comand = "/bin/true"',
      "    |   ^",
    ].join("\n"),
  );
});

test("a missing command is reported once, whether it is absent or misspelt", () => {
  const found = ["# command", "comand"].map((name) => problems(() => loadJob(jobWith({}).replace("command", name))));
  expect(found).toEqual([[expect.stringMatching(/command is required/)], [expect.stringMatching(/Did you mean/)]]);
});

test("all that cannot run is refused at once, by name and with its line", () => {
  const found = findUnsupported(completeJob(parseJob(sample("everything-we-refuse.nomad.hcl"))));
  const named = found.map(
    ({ message, position }) => `${/\w+/.exec(position?.lineText ?? "")} ${/: .*?"(.*?)"/.exec(message)?.[1]}`,
  );
  const blocks = [
    "periodic",
    "parameterized",
    "multiregion",
    "secret",
    "vault",
    "consul",
    "scaling",
    "volume",
    "hostname",
  ];
  blocks.push("dns", "cni", "host_network", "service", "artifact", "identity", "volume_mount", "dispatch_payload");
  blocks.push("csi_plugin", "action", "schedule", "source", "numa", "device", "network", "connect");
  expect(new Set(named)).toEqual(
    new Set([...blocks.map((name) => `${name} ${name}`), "mode bridge", "driver docker", "data a"]),
  );
});

test("a placed group is not refused for what the servers do, nor for another group's features", () => {
  const other = 'group "other" {;task "t" { driver = "docker" };}';
  const job = completeJob(parseJob(jobWith({ job: `periodic {};${other}`, group: "scaling { max = 2 }" })));
  expect(findUnsupported(job)).toHaveLength(3);
  expect(findUnsupported(job, { group: job.TaskGroups[0] })).toEqual([]);
});

test("a flood of problems is cut short", () => {
  const config = Array.from({ length: 500 }, (_, index) => `k${index} = 1`).join(";");
  const found = problems(() => loadJob(jobWith({ config })));
  expect([found.length, found.at(-1)]).toEqual([101, "nowhere: Only the first 100 problems are shown."]);
});

test("a caller says which drivers and blocks it runs, each block by where it stands", () => {
  const job = parseJob(`job "j" {
    group "g" {
      service { name = "a" }
      task "t" {
        driver = "docker"
        config { image = "redis" }
        service { name = "b" }
        template {
          destination = "f"
          data = "x"
        }
      }
    }
  }`);
  const refused = (features) => findUnsupported(completeJob(job), { features }).map(({ position }) => position.line);
  expect(refused(undefined)).toEqual([3, 5, 7]);
  expect(refused({ drivers: ["docker"], blocks: ["group.service"] })).toEqual([7, 8]);
  const features = { drivers: ["docker"], blocks: ["group.service", "task.service", "task.template"] };
  expect(acceptJob(job, { features }).ID).toBe("j");
});

test("a caller checks the config of its own drivers, and its problems come with the others", () => {
  const job = parseJob(
    jobWith({ job: 'periodic { cron = "@daily" }', config: "imag = 1" }).replace("raw_exec", "docker"),
  );
  const checkConfig = (task) => readSettings(task, undefined, (settings) => settings.allowOnly(["image"], "config"));
  const found = findUnsupported(completeJob(job), { features: { drivers: ["docker"], blocks: [], checkConfig } });
  expect(found.map(({ message }) => message).join("\n")).toMatch(/"imag". Did you mean "image".*periodic/s);
});

test("ports inside resources need the caller's word, and two tasks may share a label but not a number", () => {
  const jobOf = (...ports) => {
    const tasks = ports.map(
      (port, index) => `task "t${index}" {
        driver = "raw_exec"
        config { command = "x" }
        resources {
          network {
            port "http" { ${port} }
          }
        }
      }`,
    );
    return parseJob(`job "j" {\ngroup "g" {\n${tasks.join("\n")}\n}\n}`);
  };
  const features = { drivers: ["raw_exec"], blocks: ["resources.network"] };
  expect(() => acceptJob(jobOf(""))).toThrow(/Move it to the group/);
  expect(acceptJob(jobOf("", "static = 80"), { features }).ID).toBe("j");
  expect(() => acceptJob(jobOf("static = 80", "static = 80"), { features })).toThrow(/80/);
});

test("a gateway is refused for its connect block, and is not asked for the task that Nomad adds", () => {
  const service = 'service {;name = "edge";connect {;gateway {;ingress {};};};}';
  const found = problems(() => loadJob(`job "j" {;group "g" {;${service};};}`.replaceAll(";", "\n")));
  expect(found).toEqual([expect.stringMatching(/"service" block/), expect.stringMatching(/"connect" block/)]);
});

test("max_run_duration is for batch jobs and callers that enforce it, and is in the JSON only when set", () => {
  const parsed = (type) => parseJob(jobWith({ job: `type = "${type}"`, group: 'max_run_duration = "1m"' }));
  const features = { drivers: ["raw_exec"], blocks: ["group.max_run_duration"] };
  expect(acceptJob(parsed("batch"), { features }).TaskGroups[0].MaxRunDuration).toBe(60e9);
  expect(() => acceptJob(parsed("batch"))).toThrow(/"max_run_duration" is not supported/);
  expect(() => acceptJob(parsed("service"), { features })).toThrow(/only for batch and sysbatch/);
  expect([parsed("batch"), parseJob(jobWith({}))].map((job) => formatJob(job).includes("MaxRun"))).toEqual([
    true,
    false,
  ]);
});

const withServices = { drivers: ["raw_exec"], blocks: ["group.service", "task.service", "group.consul"] };

test.each(WITH_SERVICES)("completing services twice changes nothing: %j", (parts) => {
  const job = acceptJob(parseJob(jobWith(parts)), { features: withServices });
  expect(completeJob(job)).toEqual(job);
});

test.each([
  ["service {;connect {;sidecar_service {};};}", /"connect" block is not supported. Consul Connect's sidecars/],
  ['service {;port = 1;check {;type = "grpc";interval = "1s";timeout = "1s";expose = true;};}', /"expose" .* Connect/],
  ['service {;identity { aud = ["consul.io"] };}', /"identity" block/],
  ['consul { cluster = "other" }', /Consul cluster "other"/],
])("a caller that runs services is still spared %s", (group, message) => {
  expect(problems(() => acceptJob(parseJob(jobWith({ group })), { features: withServices }))).toEqual([
    expect.stringMatching(message),
  ]);
});
