// ci: v2
// full: v1 systemd
// engines
// kernel-args: apparmor=0
// timeout: 1500
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { cli, run, sh, start, startDocker, tempDir, waitFor } from "@cgwarden/vm/guest";
import { isUnbroken, logLines, taskCgroups } from "../service/agent-support.ts";
import { ContainerAgent, containerJob, IDLE, IMAGE } from "./support.ts";

const engine = await startDocker();
await engine.makeImage(IMAGE);
const agent = new ContainerAgent(engine);
await agent.start({ client: 'network_interface = "lo"' });
after(() => agent.kill("SIGTERM"));

const SERVE = "echo $NOMAD_PORT_http >/local/index.html; exec httpd -f -p $NOMAD_PORT_http -h /local";
const ask = (port) => waitFor(async () => (await fetch(`http://127.0.0.1:${port}`)).text());
const localFile = ({ ID }, name) => join(agent.dataDir, "alloc", ID, "t/local", name);
const afterFile = (name) => `until [ -e /local/${name} ]; do sleep 0.5; done`;

test("a port answers when published by ports, and by port_map from the task's own network", async () => {
  const group = { Networks: [{ DynamicPorts: [{ Label: "http", To: 80 }] }] };
  await agent.runContainer("new", SERVE, { group, config: { network_mode: "", ports: ["http"] } });
  const resources = { Networks: [{ MBits: 10, DynamicPorts: [{ Label: "http" }] }] };
  await agent.runContainer("old", SERVE, { resources, config: { network_mode: "", port_map: [{ http: 81 }] } });
  const given = async (job) => (await agent.call(`allocation/${(await agent.allocation(job)).ID}`)).AllocatedResources;
  assert.equal(await ask((await given("new")).Shared.Ports[0].Value), "80\n");
  assert.equal(await ask((await given("old")).Tasks.t.Networks[0].DynamicPorts[0].Value), "81\n");
  await agent.assertNothingLeft();
});

test("alloc exec works with and without a terminal, as the task's user, who can write to its three folders", async () => {
  await agent.runContainer("shell", `trap 'echo hup' HUP; while :; do sleep 1; done`, { task: { User: "1234" } });
  const allocation = await agent.allocation("shell");
  const { ID } = allocation;
  const script = "cat; id -u; touch /local/a /secrets/a /alloc/data/a && echo $NOMAD_TASK_DIR $DOCKER_HOST; exit 3";
  const plain = await agent.command(["alloc", "exec", ID, "sh", "-c", script], { input: "typed\n" });
  assert.deepEqual([plain.output, plain.code], ["typed\n1234\n/local\n", 3]);
  assert.match(await sh("grep /secrets /proc/mounts"), new RegExp(ID));

  // script(1) gives the command a terminal, and the FIFO keeps its input open.
  const typed = `stty rows 30 cols 99; node ${cli} alloc exec -t ${ID} sh -c 'sleep 3; stty size; tty; exit 4'`;
  const argv = ["sh", "-c", 'mkfifo input; exec script -qec "$0" /dev/null <>input', typed];
  const onTerminal = await run(argv, { cwd: tempDir(), env: { NOMAD_TOKEN: agent.token } });
  assert.match(onTerminal.output, /30 99\s+\/dev\/pts\/\d/);
  assert.equal(onTerminal.code, 4);

  const abandoned = start([cli, "alloc", "exec", ID, "sleep", "77777"], { env: { NOMAD_TOKEN: agent.token } });
  await waitFor(() => sh("pgrep -xf 'sleep 77777'"));
  await abandoned.stop("SIGKILL");
  await waitFor(async () => (await run(["pgrep", "-xf", "sleep 77777"])).code === 1);
  await agent.call(`client/allocation/${ID}/signal`, "POST", { Signal: "SIGHUP" });
  await waitFor(() => logLines(agent.dataDir, allocation)[0] === "hup");
  await agent.assertNothingLeft();
});

test("kill -9 of the agent while a container prints 100,000 lines and exits with 42 loses and repeats nothing", async () => {
  const script = `seq 40000; ${afterFile("more")}; seq 40001 70000; ${afterFile("rest")}; seq 70001 100000; exit 42`;
  await agent.submit(containerJob("loud", script, { type: "batch" }));
  const allocation = await agent.waitForStatus("loud", "running");
  const { Id } = await agent.inspect("loud");
  const copied = () => logLines(agent.dataDir, allocation).length;
  await waitFor(() => copied() > 0, { intervalMs: 20 });
  await agent.kill();
  const atFirstKill = copied();
  writeFileSync(localFile(allocation, "more"), "");
  agent.launch(agent.settings);
  await waitFor(() => copied() > atFirstKill, { intervalMs: 20, timeoutMs: 200_000 });
  await agent.kill();
  assert.ok(atFirstKill < 40_000 && copied() < 70_000, "both kills came in the middle of the output");
  writeFileSync(localFile(allocation, "rest"), "");
  await engine.call("POST", `/containers/${Id}/wait`);
  await agent.start(agent.settings);
  await waitFor(async () => (await agent.allocation("loud")).ClientStatus === "failed", {
    timeoutMs: 400_000,
    intervalMs: 2000,
  });
  const lines = logLines(agent.dataDir, allocation);
  assert.deepEqual([lines.length, isUnbroken(lines)], [100_000, true]);
  const exits = (await agent.events("loud")).filter(({ Type }) => /Terminated|Started|Driver/.test(Type));
  assert.deepEqual(
    exits.map(({ Type, Details }) => Details.exit_code ?? Type),
    ["Started", "42"],
  );
  await agent.assertNothingLeft();
});

test("an engine's restart gives the exit and the last line, changes only the driver's health, and the task runs again", async () => {
  const script = "trap 'echo bye; exit 5' TERM; echo hello; while :; do sleep 1; done";
  await agent.runContainer("lasts", script, { restarts: 20 });
  const allocation = await agent.allocation("lasts");
  await waitFor(() => logLines(agent.dataDir, allocation).length > 0);
  await engine.stop("SIGTERM");
  await agent.waitForHealth(false);
  await agent.kill();
  await agent.launch(agent.settings).waitForOutput(/agent ready/, 120_000);
  await agent.runIdle("plain");
  await engine.start();
  await agent.waitForEvent("lasts", /Terminated: Exit Code: 5$/);
  await waitFor(() => logLines(agent.dataDir, allocation).length === 3);
  assert.deepEqual(logLines(agent.dataDir, allocation), ["hello", "bye", "hello"]);
  await agent.assertNothingLeft();
});

test("the container of a run that was killed is removed by the next run", async () => {
  const job = (id, script) =>
    `${tempDir({ "job.json": JSON.stringify({ Job: containerJob(id, script, { type: "batch" }) }) })}/job.json`;
  const killed = start([cli, "run", job("first", `echo up; ${IDLE}`)]);
  await killed.waitForOutput(/\bup\b/, 120_000);
  await killed.stop("SIGKILL");
  const { code, output } = await run([cli, "run", job("second", "echo second")]);
  assert.equal(code, 0, output);
  assert.match(output, /1 containers; cleared.*second/s);
  assert.deepEqual([await engine.call("GET", "/containers/json?all=1"), await taskCgroups()], [[], []]);
});
