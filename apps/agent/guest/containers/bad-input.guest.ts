// full: v2 v1 systemd
// engines
// kernel-args: apparmor=0
// timeout: 1500
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:net";
import { after, afterEach, test } from "node:test";
import { REGISTRY_LOGIN, sh, startDocker, startRegistry, waitFor } from "@cgwarden/vm/guest";
import { ContainerAgent, containerJob, IDLE, IMAGE } from "./support.ts";

const registry = await startRegistry(5001, { login: true });
const engine = await startDocker();
await engine.makeImage(IMAGE);
await engine.publish(`${registry}/private:1`);
const agent = new ContainerAgent(engine);
await agent.start({ client: 'network_interface = "lo"' });
after(() => agent.kill("SIGTERM"));
afterEach(() => agent.assertNothingLeft());

async function failureOf(id, options, script = IDLE) {
  await agent.submit(containerJob(id, script, options));
  await agent.waitForStatus(id, "failed");
  return (await agent.events(id)).findLast(({ Type }) => Type === "Driver Failure").DisplayMessage;
}

async function listen(t, port) {
  const open = new Set();
  const server = createServer((socket) =>
    open.add(
      socket
        .resume()
        .on("error", () => {})
        .on("close", () => open.delete(socket)),
    ),
  );
  await once(server.listen(port, "127.0.0.1"), "listening");
  t.after(() => {
    server.close();
    for (const socket of open) socket.destroy();
  });
  return open;
}

test("a missing image", async () => {
  const config = { image: `${registry}/absent:1`, auth: [REGISTRY_LOGIN] };
  assert.match(await failureOf("missing", { config }), /cannot pull .*absent:1: .*manifest unknown/);
});

test("a wrong password, which reaches no event and no log", async () => {
  const config = { image: `${registry}/private:1`, auth: [{ ...REGISTRY_LOGIN, password: "hunter2" }] };
  assert.match(await failureOf("locked", { config }), /cannot pull .*private:1: .*unauthorized/);
  assert.doesNotMatch(JSON.stringify(await agent.events("locked")) + agent.process.output(), /hunter2/);
});

test("a registry that stalls holds up no other start, runs into the deadline, and is let go of on a stop", async (t) => {
  const connections = await listen(t, 5002);
  const image = "127.0.0.1:5002/slow:1";
  await agent.submit(containerJob("patient", IDLE, { config: { image } }));
  await waitFor(() => connections.size > 0);
  await agent.runContainer("other", IDLE);
  const message = await failureOf("hasty", { config: { image, image_pull_timeout: "1s" } });
  assert.match(message, /cannot pull .*slow:1 within 1s \(image_pull_timeout\): waiting for the registry/);
  await agent.stop("patient");
  await waitFor(() => connections.size === 0);
});

test("a port in use", async (t) => {
  await listen(t, 8099);
  const group = { Networks: [{ ReservedPorts: [{ Label: "http", Value: 8099 }] }] };
  const message = await failureOf("taken", { group, config: { network_mode: "", ports: ["http"] } });
  assert.match(message, /cannot start the container: .*8099.*address already in use/);
});

test("a bind mount outside the allocation while volumes are off: as written, through a variable, or through a link", async () => {
  const outside = /is outside the allocation's folder, so mounting it needs volumes { enabled = true }/;
  await assert.rejects(agent.submit(containerJob("written", IDLE, { config: { volumes: ["/etc:/host"] } })), outside);
  const byVariable = { config: { volumes: ["${WHERE}:/host"] }, task: { Env: { WHERE: "/etc" } } };
  assert.match(await failureOf("variable", byVariable), outside);
  const plant = "rmdir /local/data; ln -s /etc /local/data; exit 1";
  assert.match(await failureOf("link", { restarts: 1, config: { volumes: ["local/data:/data"] } }, plant), outside);
});

test("an engine that dies in the middle of a start", async () => {
  await agent.submit(containerJob("cut", IDLE, { config: { network_mode: "" } }));
  // The run's file names the container between the engine's create and its start.
  await sh(`until grep -qs '"container"' ${agent.dataDir}/client/docker/*.run; do sleep 0.05; done; sleep 0.5`);
  await engine.stop("SIGKILL");
  await agent.waitForEvent(
    "cut",
    /Driver Failure: cannot start the container: docker at \S+ failed to answer \(ECONNRESET\)/,
  );
  await agent.waitForStatus("cut", "failed");
  await engine.start();
});
