import { DEFAULT_DEVICE_RULES } from "@cgwarden/core";
import { expect, test } from "vitest";
import { allocationOf, createRig, task } from "../support/runner-rig.ts";

const MIB = 2 ** 20;

/** What a task is started with, and the limits that its cgroup was given. */
async function started(body, Shared = {}, options = {}) {
  const rig = await createRig(options);
  const allocation = allocationOf(body);
  await rig.apply({ ...allocation, AllocatedResources: { Tasks: {}, Shared } });
  await rig.clock.run(rig.runner.get("a1").flush());
  const limits = () => rig.store.get("runner", "a1").tasks[0].limits;
  return { rig, allocation, launch: rig.host.runs[0]?.launch, files: rig.folders.files.get("a1"), limits };
}

const exec = (...parts) => task("t", "sleep", ...parts).replace("raw_exec", "exec");
const template = (destination, data = "x", more = "") =>
  `template {\ndestination = "${destination}"\ndata = ${JSON.stringify(data)}\n${more}\n}\n`;

test("a task has Nomad's variables, and none of the agent's tokens", async () => {
  expect((await started(task("t", "sleep"))).launch.env).toEqual({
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

test("references to the node, meta and ports are filled in, and each argument stays one word", async () => {
  const body = 'meta { my-key = "a b; $(id)" }\nenv { WHERE = "${attr.kernel.name}/${meta.rack}/${node.datacenter}" }';
  const Ports = [{ Label: "web-ui", Value: 8080, HostIP: "::1" }];
  const { launch } = await started(task("t", "echo ${WHERE} ${NOMAD_META_MY_KEY} ${NOMAD_ADDR_web_ui}", body), {
    Ports,
  });
  expect(launch.argv).toEqual(["echo", "linux/r1/dc1", "a b; $(id)", "[::1]:8080"]);
});

test("a label with a dash keeps it where Nomad keeps it, and an env block may spell it so", async () => {
  const body = 'meta { a-b = "m" }\nenv { BOTH = "${NOMAD_PORT_web-ui} ${NOMAD_META_a-b}" }';
  const Ports = [{ Label: "web-ui", Value: 80, HostIP: "127.0.0.1" }];
  const { env } = (await started(task("t", "sleep", body), { Ports })).launch;
  expect(env).toMatchObject({ BOTH: "80 m", "NOMAD_HOST_ADDR_web-ui": "127.0.0.1:80", NOMAD_PORT_web_ui: "80" });
  expect(env).not.toHaveProperty("NOMAD_PORT_web-ui");
});

test("a value in env sees inherited variables, and no other value of its block", async () => {
  const body = 'env {\nBEFORE = "${A}"\nA = "a"\nPATH = "${PATH}:/opt"\nAFTER = "${A} ${PATH}"\n}';
  const { env } = (await started(task("t", "sleep", body))).launch;
  expect(env).toMatchObject({ BEFORE: "${A}", PATH: "/bin:/opt", AFTER: "${A} /bin" });
});

test("a template is rendered, and with env = true its variables win and reach the arguments", async () => {
  const body = `env { A = "old" }\n${template("${NOMAD_SECRETS_DIR}/e", 'A={{ env "NOMAD_TASK_NAME" }}', 'env = true\nperms = "600"')}`;
  const { files, launch } = await started(task("t", "echo ${A}", body));
  expect(files).toMatchObject([{ path: "t/secrets/e", content: "A=t", mode: 0o600 }]);
  expect(launch.argv).toEqual(["echo", "t"]);
});

test("a destination that leaves the allocation's folder once it is filled in is refused", async () => {
  const body = `env { UP = "../.." }\n${template("${UP}/other/x")}`;
  const { rig, launch } = await started(task("t", "sleep", body));
  const failure = rig.eventsOf("t").find(({ Type }) => Type === "Setup Failure");
  expect([launch, failure.DisplayMessage]).toEqual([
    undefined,
    expect.stringMatching(/escapes the allocation's folder/),
  ]);
  expect((await started(task("t", "sleep", template("/etc/passwd")))).files[0].path).toBe("t/etc/passwd");
});

test("an exec task sees its folders at the root, as nobody, with the default devices", async () => {
  const { launch, limits } = await started(exec("", 'cap_drop = ["all"]\ncap_add = ["chown"]'));
  expect(launch).toMatchObject({ user: "nobody", cwd: "/", isolation: { capabilities: ["chown"], privatePids: true } });
  expect(launch.env).toMatchObject({ NOMAD_TASK_DIR: "/local", NOMAD_ALLOC_DIR: "/alloc" });
  expect([launch.env.HOME, limits().devices]).toEqual([undefined, DEFAULT_DEVICE_RULES]);
});

test("an exec task may not be root, or add what the agent does not allow", async () => {
  const { Job } = allocationOf(exec('user = "root"', 'cap_add = ["sys_admin"]\ndevice_rules = ["b 8:0 rw"]'));
  expect((await createRig()).runner.refusals(Job)).toEqual([
    expect.stringContaining("user.denylist"),
    expect.stringContaining("sys_admin"),
    expect.stringContaining("b 8:0 rw"),
  ]);
});

test("a plain task gets a weight, a memory limit, no swap and no device filter", async () => {
  expect((await started(task("t", "sleep", "resources { cpu = 500 }"))).limits()).toEqual({
    cpu: { weight: 50 },
    memory: { maxBytes: 300 * MIB, swapBytes: 0 },
  });
});

test("memory_max is the hard limit and memory the protected amount", async () => {
  const memory = async (max) =>
    (await started(task("t", "sleep", `resources {\nmemory = 64\nmemory_max = ${max}\n}`))).limits().memory;
  expect(await memory(128)).toMatchObject({ maxBytes: 128 * MIB, lowBytes: 64 * MIB });
  expect(await memory(-1)).toMatchObject({ maxBytes: "max", lowBytes: 64 * MIB });
});

test("device_rules add to the default set, and a hard limit caps cpu at its part of a core", async () => {
  const limits = (
    await started(task("t", "sleep", "resources { cpu = 500 }", 'cpu_hard_limit = true\ndevice_rules = ["c 1:11 r"]'))
  ).limits();
  expect(limits.cpu.quota).toBe(0.25);
  expect(limits.devices).toEqual([
    ...DEFAULT_DEVICE_RULES,
    { allow: true, type: "c", major: 1, minor: 11, access: "r" },
  ]);
});

test("the cores that a task holds reach its env block and its templates", async () => {
  const body = `resources { cores = 2 }\nenv { MINE = "\${NOMAD_CPU_CORES}" }\n${template("c", '{{ env "NOMAD_CPU_CORES" }}')}`;
  const { rig, launch, files } = await started(task("t", "sleep", body));
  const { cores } = await rig.limitsOf("t");
  expect([launch.env.MINE, files[0].content, rig.processOf("t").cpus().length]).toEqual([cores, cores, 2]);
});

test("a disk that a template names is limited before the task starts, and still after the agent restarts", async () => {
  const limit = 'io_limit {\ndevice = "${DISK}"\nread_bps = 4096\n}';
  const { rig, allocation } = await started(task("t", "sleep", template("e", "DISK=8:0", "env = true"), limit));
  const limited = { io: { devices: [{ major: 8, minor: 0, readBytesPerSecond: 4096 }] } };
  expect(await rig.limitsOf("t")).toMatchObject(limited);
  rig.crash();
  await rig.boot([allocation]);
  expect(await rig.limitsOf("t")).toMatchObject(limited);
  expect(rig.types("t")).toEqual(["Received", "Task Setup", "Started"]);
});

test.each([
  [false, 1],
  [true, 2],
])("with render_templates = %s, a template is written %i times in two runs", async (again, writes) => {
  const policy = `restart {\ndelay = "1s"\nrender_templates = ${again}\n}\n`;
  const { rig, files } = await started(policy + task("t", "sleep", template("e", "A=1", "env = true")));
  rig.processOf("t").exit(1);
  await rig.clock.advance(2000);
  expect([files.length, rig.host.runs.map(({ launch }) => launch.env.A)]).toEqual([writes, ["1", "1"]]);
});
