import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { run } from "@cgwarden/vm/host";
import { expect, inject, test } from "vitest";
import { defaultAgentConfig } from "../../src/config/agent-config.ts";
import { shellJob, startTestAgent } from "../api/harness.ts";
import { eventually, taskFolder } from "../support/task-launches.ts";
import { fakeEngine, IMAGE } from "./fake-rig.ts";

function containerJob(ID, script, { config, task, ...fields } = {}) {
  const job = shellJob(ID, script, fields);
  const [main] = job.TaskGroups[0].Tasks;
  Object.assign(main, { Driver: "docker", Config: { ...main.Config, image: IMAGE, ...config }, ...task });
  return job;
}

async function agentOn(engine, plugin = {}) {
  const agent = await startTestAgent({
    config: { docker: { ...defaultAgentConfig.docker, endpoint: engine.endpoint, ...plugin } },
  });
  const allocations = (job) => agent.json(`GET job/${job}/allocations`);
  const statuses = async (job) => (await allocations(job)).map(({ ClientStatus }) => ClientStatus);
  const submit = (Job) => agent.json("PUT jobs", { Job });
  const output = ({ ID }, task = "main") =>
    readFileSync(join(agent.context.dataDir, "alloc", ID, `alloc/logs/${task}.stdout.0`), "utf8");
  return { ...agent, allocations, statuses, submit, output };
}

test("a job waits for an engine that comes later, and a system job's container outlasts the engine's absence", async () => {
  const engine = fakeEngine();
  const agent = await agentOn(engine, { allowVolumes: true });
  const node = async () => agent.json(`GET node/${agent.context.node.ID}`);
  expect((await node()).Drivers.docker).toMatchObject({
    Detected: false,
    HealthDescription: expect.stringMatching(/no socket at/),
  });
  await agent.submit(
    containerJob("all", "exec sleep 60", { Type: "system", task: { Env: { V: "${attr.driver.docker.version}" } } }),
  );
  expect(await agent.statuses("all")).toEqual([]);
  await engine.start();
  await eventually(() => agent.statuses("all")).toEqual(["running"]);
  expect([...engine.containers.values()][0].Config.Env).toContain("V=20.10.0");
  expect((await node()).Attributes).toMatchObject({
    "driver.docker": "1",
    "driver.docker.bridge_ip": "172.17.0.1",
    "driver.docker.runtimes": "runc",
    "driver.docker.volumes.enabled": "true",
  });
  await engine.stop();
  await eventually(async () => (await node()).Drivers.docker).toMatchObject({ Detected: true, Healthy: false });
  await agent.runScript("plain", "exit 0");
  expect((await agent.allocations("all")).map(({ DesiredStatus }) => DesiredStatus)).toEqual(["run"]);
  await engine.start();
});

test("a container gets Nomad's folders, names and labels, none of the agent's variables, and its image's stop signal", async () => {
  const engine = await fakeEngine().start();
  engine.makeImage("quits:1", { StopSignal: "3" });
  const agent = await agentOn(engine, { extraLabels: ["job_*"], pidsLimit: 99, selinuxLabel: "z" });
  const config = { image: "quits:1", labels: { "cgwarden.node_id": "forged", team: "a" } };
  await agent.submit(
    containerJob("web", "trap 'echo quit; exit' QUIT; echo up; while :; do sleep 0.05; done", {
      config,
      task: { Name: "a b", User: "app" },
    }),
  );
  await eventually(() => agent.statuses("web")).toEqual(["running"]);
  const [[allocation], [{ Name, Config, HostConfig }]] = [await agent.allocations("web"), engine.containers.values()];
  const folder = join(agent.context.dataDir, "alloc", allocation.ID);
  expect([Name, Config.User, HostConfig.PidsLimit, HostConfig.CapDrop]).toEqual([
    `/a_b-${allocation.ID}`,
    "app",
    99,
    ["net_raw"],
  ]);
  expect(HostConfig.Binds).toEqual([
    `${folder}/alloc:/alloc:z`,
    `${folder}/a b/local:/local:z`,
    `${folder}/a b/secrets:/secrets:z`,
  ]);
  expect(Config.Labels).toMatchObject({
    team: "a",
    "com.hashicorp.nomad.job_id": "web",
    "cgwarden.node_id": agent.context.node.ID,
  });
  expect(Config.Env.filter((pair) => /^(?!NOMAD_)|_DIR=/.test(pair)).sort()).toEqual([
    "NOMAD_ALLOC_DIR=/alloc",
    "NOMAD_SECRETS_DIR=/secrets",
    "NOMAD_TASK_DIR=/local",
  ]);
  await eventually(() => agent.output(allocation, "a b")).toBe("up\n");
  await agent.json("DELETE job/web");
  await eventually(() => [agent.output(allocation, "a b"), engine.containers.size]).toEqual(["up\nquit\n", 0]);
});

test("with no cgroups, limits change through the engine; new device_rules replace the container", async () => {
  const engine = await fakeEngine().start();
  const agent = await agentOn(engine);
  const job = (MemoryMB, config) =>
    containerJob("web", "exec sleep 60", {
      config,
      task: { Resources: { CPU: 10, MemoryMB } },
      Update: { MinHealthyTime: 1 },
    });
  const containers = () =>
    [...engine.containers.values()].map(({ Id, HostConfig }) => [
      Id,
      HostConfig.Memory / 2 ** 20,
      HostConfig.DeviceCgroupRules,
    ]);
  await agent.submit(job(32));
  await eventually(() => agent.statuses("web")).toEqual(["running"]);
  const [[first]] = containers();
  await agent.submit(job(32, { memory_swap: 1 }));
  await agent.submit(job(64));
  await eventually(containers).toEqual([[first, 64, []]]);
  await agent.submit(job(64, { device_rules: ["c 10:200 rw"] }));
  await eventually(containers).toEqual([[expect.not.stringMatching(first), 64, ["c 10:200 rw"]]]);
});

test("the ports of a network block inside resources belong to their task, whatever its driver", async () => {
  const agent = await agentOn(fakeEngine());
  const script = "echo $NOMAD_PORT_http $NOMAD_ADDR_http $NOMAD_PORT_main_http$NOMAD_PORT_other_http; exec sleep 60";
  const jobOf = (id) => {
    const job = shellJob(id, script);
    const [main] = job.TaskGroups[0].Tasks;
    const withPorts = (Name, network) => ({ ...main, Name, Resources: { ...main.Resources, Networks: [network] } });
    job.TaskGroups[0].Tasks = [
      withPorts("main", { ReservedPorts: [{ Label: "http", Value: 1234 }] }),
      withPorts("other", { DynamicPorts: [{ Label: "http" }] }),
    ];
    return job;
  };
  await agent.submit(jobOf("one"));
  await eventually(() => agent.statuses("one")).toEqual(["running"]);
  const [allocation] = await agent.allocations("one");
  const { Value } = (await agent.json(`GET allocation/${allocation.ID}`)).AllocatedResources.Tasks.other.Networks[0]
    .DynamicPorts[0];
  await eventually(() => ["main", "other"].map((task) => agent.output(allocation, task))).toEqual([
    `1234 127.0.0.1:1234 ${Value}\n`,
    `${Value} 127.0.0.1:${Value} 1234\n`,
  ]);
  await agent.submit(jobOf("two"));
  expect(await agent.statuses("two")).toEqual([]);
});

test("with no agent, job validate accepts what any node could run, and shows a wrong key with its line", async () => {
  const path = join(taskFolder().directory, "job.nomad.hcl");
  const validate = (setting) => {
    writeFileSync(
      path,
      `job "j" {\ngroup "g" {\ntask "t" {\ndriver = "docker"\nconfig {\nimage = "a"\n${setting}\n}\n}\n}\n}\n`,
    );
    return run([inject("cli"), "job", "validate", "--address", "http://127.0.0.1:1", path]);
  };
  expect(await validate('privileged = true\nvolumes = ["/a:/b"]')).toMatchObject({
    code: 0,
    stdout: "Job validation successful\n",
  });
  expect((await validate("volume = []")).stderr).toMatch(
    /:7:1.*the config of docker has no "volume". Did you mean "volumes"/s,
  );
});
