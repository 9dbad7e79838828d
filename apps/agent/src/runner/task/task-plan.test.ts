import { DEFAULT_DEVICE_RULES } from "@cgwarden/core";
import { expect, test } from "vitest";
import { allocationOf, node, task } from "../../../test/support/runner-rig.ts";
import { createFakeFolders } from "../../allocdir/fake-folders.test-support.ts";
import { defaultAgentConfig } from "../../config/agent-config.ts";
import { nodeVariables } from "../../model/node.ts";
import { placedTasks } from "../../model/placed-task.ts";
import { groupRefusals } from "../refusals.ts";
import { inheritedEnvironment } from "./task-environment.ts";
import { planTask } from "./task-plan.ts";

const MIB = 2 ** 20;
const context = {
  node,
  nodeVariables: nodeVariables(node),
  inheritedEnv: inheritedEnvironment({ PATH: "/bin", HOME: "/root", NOMAD_TOKEN: "secret", VAULT_TOKEN: "secret" }),
  config: defaultAgentConfig,
  mhzPerCore: 2000,
  enforcement: { bestEffort: true, cgroups: { parent: "nomad.slice" } },
  folders: createFakeFolders(),
};
const plan = (body, Shared = {}) => {
  const allocation = allocationOf(body);
  return planTask(context, placedTasks({ ...allocation, AllocatedResources: { Tasks: {}, Shared } })[0]);
};
const exec = (...parts) => task("t", "sleep", ...parts).replace("raw_exec", "exec");
const template = (destination, data = "x", more = "") =>
  `template {\ndestination = "${destination}"\ndata = ${JSON.stringify(data)}\n${more}\n}\n`;

test("a task has Nomad's variables, and none of the agent's tokens", () => {
  expect(plan(task("t", "sleep")).launch.env).toEqual({
    PATH: "/bin",
    HOME: "/root",
    NOMAD_ALLOC_DIR: "/allocs/a1/alloc",
    NOMAD_ALLOC_ID: "a1",
    NOMAD_ALLOC_INDEX: "0",
    NOMAD_ALLOC_NAME: "j.g[0]",
    NOMAD_CPU_LIMIT: "100",
    NOMAD_DC: "dc1",
    NOMAD_GROUP_NAME: "g",
    NOMAD_JOB_ID: "j",
    NOMAD_JOB_NAME: "j",
    NOMAD_MEMORY_LIMIT: "300",
    NOMAD_NAMESPACE: "default",
    NOMAD_PARENT_CGROUP: "nomad.slice",
    NOMAD_REGION: "global",
    NOMAD_SECRETS_DIR: "/allocs/a1/t/secrets",
    NOMAD_SHORT_ALLOC_ID: "a1",
    NOMAD_TASK_DIR: "/allocs/a1/t/local",
    NOMAD_TASK_NAME: "t",
  });
});

test("references to the node, meta and ports are filled in, and each argument stays one word", () => {
  const body = 'meta { my-key = "a b; $(id)" }\nenv { WHERE = "${attr.kernel.name}/${meta.rack}/${node.datacenter}" }';
  const Ports = [{ Label: "web-ui", Value: 8080, HostIP: "::1" }];
  const { launch } = plan(task("t", "echo ${WHERE} ${NOMAD_META_MY_KEY} ${NOMAD_ADDR_web_ui}", body), { Ports });
  expect(launch.argv).toEqual(["echo", "linux/r1/dc1", "a b; $(id)", "[::1]:8080"]);
});

test("a value in env sees inherited variables, and no other value of its block", () => {
  const body = 'env {\nBEFORE = "${A}"\nA = "a"\nPATH = "${PATH}:/opt"\nAFTER = "${A} ${PATH}"\n}';
  const { env } = plan(task("t", "sleep", body)).launch;
  expect(env).toMatchObject({ BEFORE: "${A}", PATH: "/bin:/opt", AFTER: "${A} /bin" });
});

test("a template is rendered, and with env = true its variables win and reach the arguments", () => {
  const body = `env { A = "old" }\n${template("${NOMAD_SECRETS_DIR}/e", 'A={{ env "NOMAD_TASK_NAME" }}', 'env = true\nperms = "600"')}`;
  const { files, launch } = plan(task("t", "echo ${A}", body));
  expect(files).toMatchObject([{ path: "t/secrets/e", content: "A=t", mode: 0o600 }]);
  expect(launch.argv).toEqual(["echo", "t"]);
});

test("a destination that leaves the allocation's folder once it is filled in is refused", () => {
  const body = `env { UP = "../.." }\n${template("${UP}/other/x")}`;
  expect(() => plan(task("t", "sleep", body))).toThrow(/escapes the allocation's folder/);
  expect(plan(task("t", "sleep", template("/etc/passwd"))).files[0].path).toBe("t/etc/passwd");
});

test("an exec task sees its folders at the root, as nobody, with the default devices", () => {
  const { launch, limits } = plan(exec("", 'cap_drop = ["all"]\ncap_add = ["chown"]'));
  expect(launch).toMatchObject({ user: "nobody", cwd: "/", isolation: { capabilities: ["chown"], privatePids: true } });
  expect(launch.env).toMatchObject({ NOMAD_TASK_DIR: "/local", NOMAD_ALLOC_DIR: "/alloc" });
  expect([launch.env.HOME, limits().devices]).toEqual([undefined, DEFAULT_DEVICE_RULES]);
});

test("an exec task may not be root, or add what the agent does not allow", () => {
  const { Job } = allocationOf(exec('user = "root"', 'cap_add = ["sys_admin"]\ndevice_rules = ["b 8:0 rw"]'));
  expect(groupRefusals(context, Job, Job.TaskGroups[0])).toEqual([
    expect.stringContaining("user.denylist"),
    expect.stringContaining("sys_admin"),
    expect.stringContaining("b 8:0 rw"),
  ]);
});

test("a plain task gets a weight, a memory limit, no swap and no device filter", () => {
  expect(plan(task("t", "sleep", "resources { cpu = 500 }")).limits()).toEqual({
    cpu: { weight: 50 },
    memory: { maxBytes: 300 * MIB, swapBytes: 0 },
  });
});

test("memory_max is the hard limit and memory the protected amount", () => {
  const memory = (max) => plan(task("t", "sleep", `resources {\nmemory = 64\nmemory_max = ${max}\n}`)).limits().memory;
  expect(memory(128)).toMatchObject({ maxBytes: 128 * MIB, lowBytes: 64 * MIB });
  expect(memory(-1)).toMatchObject({ maxBytes: "max", lowBytes: 64 * MIB });
});

test("device_rules add to the default set, and a hard limit caps cpu at its part of a core", () => {
  const limits = plan(
    task("t", "sleep", "resources { cpu = 500 }", 'cpu_hard_limit = true\ndevice_rules = ["c 1:11 r"]'),
  ).limits();
  expect(limits.cpu.quota).toBe(0.25);
  expect(limits.devices).toEqual([
    ...DEFAULT_DEVICE_RULES,
    { allow: true, type: "c", major: 1, minor: 11, access: "r" },
  ]);
});
