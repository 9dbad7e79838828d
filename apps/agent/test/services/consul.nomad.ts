// nomad: 1.11.3
// timeout: 900
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { completeJob, parseJob, type TaskGroup } from "@cgwarden/jobspec";
import { servicesOf } from "@cgwarden/jobspec/internal";
import { waitFor } from "@cgwarden/vm/host";
import type { ServiceOwner } from "../../src/hooks/services/owner.ts";
import { planServices } from "../../src/hooks/services/plan.ts";
import { block, check, jobText, service, webServer } from "./job-text.ts";
import { deployments, type Program, startConsul, startDevAgent, submit, until } from "./real-programs.ts";
import { recordRegistrations } from "./recorder.ts";

let consul = await startConsul();
const recorder = await recordRegistrations(consul);
const ours = await startDevAgent("ours", recorder);
after(async () => {
  await ours.process.stop("SIGINT");
  await consul.process.stop();
  recorder.close();
});

const names = async (): Promise<string[]> =>
  Object.values<{ Service: string }>(await consul.api("agent/services"))
    .map(({ Service }) => Service)
    .sort();

const EVERYTHING = jobText({
  name: "all",
  argv: ["/bin/sleep", "600"],
  update: 'health_check = "task_states"',
  group: [
    block("network", 'port "http" { static = 28931 };port "admin" { static = 28932 }'),
    block("meta", 'tier = "gold"'),
    block(
      "service",
      'tags = ["${NOMAD_META_tier}", "${NOMAD_ADDR_http}", "${attr.consul.datacenter}", "${NOMAD_TASK_NAME}"]',
    ),
    service(
      "consul",
      "$${BASE}",
      'port = "http";enable_tag_override = true;canary_tags = ["c"];on_update = "ignore_warnings"',
      block("meta", 'index = "${NOMAD_ALLOC_INDEX}"'),
      block("weights", "passing = 5"),
      block("tagged_addresses", 'public = "127.0.0.2";other = "localhost:81"'),
      check(
        "http",
        'path = "health?deep=1";method = "POST";body = "{}";initial_status = "passing"',
        block("header", 'B = ["1", "2"];A = ["${NOMAD_JOB_NAME}"]'),
      ),
      check(
        "http",
        'name = "tls";port = "admin";protocol = "https";tls_skip_verify = true;success_before_passing = 2;failures_before_critical = 3',
      ),
      block("check", 'name = "tcp";type = "tcp";port = 28933;interval = "90s";timeout = "1500ms"'),
      check("grpc", 'name = "grpc";grpc_service = "a.B";grpc_use_tls = true'),
      check(
        "script",
        'name = "script";task = "t";command = "/bin/echo";args = ["${NOMAD_TASK_NAME}", "${NOMAD_GROUP_NAME}"]',
      ),
    ),
    service("consul", "custom", 'address = "127.0.0.3";port = 28934', check("tcp")),
  ].join(""),
  task:
    block(
      "service",
      'port = "admin";tags = ["${NOMAD_TASK_NAME}"]',
      check("script", 'command = "/bin/true"'),
      check("tcp", 'name = "on ${NOMAD_TASK_NAME}"'),
    ) + service("consul", "bare"),
});

/** What `agent` sends for the job, by service id. */
async function registeredBy(agent: Program): Promise<{ id: string; bodies: unknown[] }> {
  recorder.bodies.clear();
  await submit(agent, EVERYTHING);
  await until(names, ["all-g", "all-g-group", "all-g-t", "bare", "custom"]);
  const [{ ID }] = await agent.api("job/all/allocations");
  const bodies = [...recorder.bodies].sort(([one], [other]) => (one < other ? -1 : 1)).map(([, body]) => body);
  await agent.api("job/all?purge=true", undefined, "DELETE");
  await until(names, []);
  return { id: ID, bodies };
}

/** Go sends some fields at their zero, which Consul takes as absent. */
function comparable(bodies: unknown[], allocationId: string): unknown {
  const isZero = (value: unknown): boolean => !value || (typeof value === "object" && Object.keys(value).length === 0);
  const text = JSON.stringify(bodies, (key, value) => (isZero(value) || key === "CheckID" ? undefined : value));
  return JSON.parse(text.replaceAll(allocationId, "ALLOC"));
}

test("we register what Nomad registers, by the same rules for ids, and give the node the same attributes", async () => {
  const nomad = await startDevAgent("Nomad", recorder);
  try {
    const attributes = async ({ api }: Program): Promise<object> => {
      const all = Object.entries((await api(`node/${(await api("nodes"))[0].ID}`)).Attributes);
      return Object.fromEntries(all.filter(([name]) => /consul\.(?!grpc|connect)|service_discovery/.test(name)));
    };
    assert.deepEqual(await attributes(ours), await attributes(nomad));
    const theirs = await registeredBy(nomad);
    await nomad.process.stop("SIGINT");
    const own = await registeredBy(ours);
    assert.deepEqual(comparable(own.bodies, own.id), comparable(theirs.bodies, theirs.id));
    assert.deepEqual(
      checkIdsFor(theirs.id),
      JSON.stringify(theirs.bodies)
        .match(/_nomad-check-\w+/g)
        ?.sort(),
    );
  } finally {
    await nomad.process.stop("SIGINT");
  }
});

/** A check's id is a hash over its allocation's, so ours are worked out for Nomad's allocation. */
function checkIdsFor(ID: string): string[] {
  const [group] = completeJob(parseJob(EVERYTHING)).TaskGroups as [TaskGroup];
  const ports = Object.entries({ http: 28931, admin: 28932 }).map(([Label, Value]) => ({ Label, Value, HostIP: "" }));
  const ids = [group, ...group.Tasks].flatMap((each) => {
    const variables = new Map(
      Object.entries({ NOMAD_JOB_NAME: "all", NOMAD_GROUP_NAME: "g", ...(each !== group && { NOMAD_TASK_NAME: "t" }) }),
    );
    const owner = {
      ...{ scope: { allocation: { ID } }, name: each === group ? "group-g" : each.Name },
      ...{ variables: () => (name: string) => variables.get(name), networks: () => ({ ports }) },
    };
    return planServices(owner as object as ServiceOwner, {}, servicesOf(each)).flatMap(({ checks }) =>
      checks.map(({ id }) => id),
    );
  });
  return ids.sort();
}

const checkedJob = (text: string, code: number, update = ""): string =>
  jobText({
    argv: webServer(text, code),
    update: `auto_revert = true;${update}`,
    task: service(
      "consul",
      "web",
      'port = "http"',
      check("http", 'path = "/health"'),
      check("script", 'name = "s";command = "/bin/echo";args = ["fine"]'),
    ),
  });

test("Consul's own checks roll a bad version back, and a Consul that has lost everything gets it again", async () => {
  await submit(ours, checkedJob("one", 200));
  await deployments(ours, "web", ["successful"]);
  await submit(ours, checkedJob("two", 503, 'healthy_deadline = "8s"'));
  await deployments(ours, "web", ["successful", "failed", "successful"]);
  assert.match(ours.process.output(), /Checks not passing .*503 Service Unavailable/);

  await consul.process.stop("SIGKILL");
  consul = await startConsul(Number(consul.address.split(":")[1]));
  await consul.api("agent/service/register", { ID: "_nomad-task-of-another-client", Name: "theirs" });
  const passing = await waitFor(async () => (await consul.api("health/service/web?passing"))[0]);
  assert.equal(passing.Checks.find(({ Name }: { Name: string }) => Name === "s").Output, "fine\n");

  // An entry that is whole is left alone, through several of the agent's looks.
  recorder.bodies.clear();
  const looks = recorder.listings();
  await waitFor(() => recorder.listings() > looks + 1);
  assert.equal(recorder.bodies.size, 0);
  await ours.api("job/web", undefined, "DELETE");
  await until(names, ["theirs"]);
});
