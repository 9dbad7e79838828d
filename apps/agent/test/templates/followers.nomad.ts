// nomad: 1.11.3
// timeout: 600
import assert from "node:assert/strict";
import { test } from "node:test";
import { freePorts, nginxPath, waitFor } from "@cgwarden/vm/host";
import { ClientNode } from "../cluster/client-node.ts";
import { Servers } from "../cluster/servers.ts";
import { jobText, service, webServer } from "../services/job-text.ts";
import { startDevAgent, submit, until } from "../services/real-programs.ts";
import { item, template } from "./job-text.ts";

test("nginx follows a job that scales from 1 to 3 by SIGHUP, with no restart", async (context) => {
  const agent = await startDevAgent("ours");
  context.after(() => agent.process.stop("SIGINT"));
  const [port] = await freePorts(1);
  const scratch = ["client_body", "proxy", "fastcgi", "scgi", "uwsgi"].map(
    (kind) => `${kind}_temp_path {{ env "NOMAD_TASK_DIR" }}/${kind};`,
  );
  const config = `daemon off; user nobody nogroup; pid {{ env "NOMAD_TASK_DIR" }}/pid; events {}
    http {
      access_log off; ${scratch.join(" ")}
      upstream web {
        {{ range nomadService "web" }}server 127.0.0.1:{{ .Port }} max_fails=0;
        {{ else }}server 127.0.0.1:1 down;{{ end }}
      }
      server { listen 127.0.0.1:${port}; location / { proxy_pass http://web; } }
    }`;
  const argv = [nginxPath(), "-e", "stderr", "-c", "${NOMAD_TASK_DIR}/nginx.conf"];
  const task = template("local/nginx.conf", config, 'change_mode = "signal";change_signal = "SIGHUP"');
  await submit(agent, jobText({ argv: webServer("up"), group: service("nomad", "web", 'port = "http"') }));
  await submit(agent, jobText({ name: "proxy", argv, task }));
  const answers = async (): Promise<string[]> => {
    const seen = new Set<string>();
    for (let round = 0; round < 6; round++)
      seen.add(await fetch(`http://127.0.0.1:${port}/`).then((reply) => reply.text(), String));
    return [...seen].sort();
  };
  await until(answers, ["up 0"]);
  await agent.api("job/web/scale", { Count: 3, Target: { Group: "g" } }, "POST");
  await until(answers, ["up 0", "up 1", "up 2"]);
  const [proxy, ...others] = await agent.api("job/proxy/allocations");
  const types = proxy.TaskStates.t.Events.map(({ Type }: { Type: string }) => Type);
  assert.deepEqual([others, proxy.TaskStates.t.Restarts, types.includes("Signaling")], [[], 0, true]);
});

test("under Nomad's servers with ACLs, a changed variable reaches a task, also across the agent's restart", async (context) => {
  const servers = new Servers("1.11.3");
  await servers.start({ config: "acl { enabled = true }" });
  servers.token = (await waitFor(() => servers.api("acl/bootstrap", {}))).SecretID;
  const node = new ClientNode(servers, "one");
  context.after(() => node.destroy().finally(() => servers.stop()));
  await node.join();
  await servers.submit(
    jobText({ name: "db", group: `count = 4\n${service("nomad", "db", 'port = "http";tags = ["b", "a"]')}` }),
  );
  await until(async () => (await servers.api("service/db")).length, 4);
  const task =
    template("secrets/env", `A=${item("a")}`, "env = true") +
    template("local/chosen", '{{ range nomadService 3 "key" "db" }}{{ .ID }} {{ end }}');
  await servers.submit(jobText({ argv: ["/bin/sh", "-c", "echo $A >>local/seen; exec sleep 600"], task }));
  const put = (a: string): Promise<unknown> => servers.api("var/nomad/jobs/web", { Items: { a } }, "PUT");
  await put("one");
  const [{ ID }] = await servers.allocations("web", "running", 1);
  const file = (name: string): Promise<string> => servers.nomad(["alloc", "fs", ID, `t/local/${name}`]);
  const chosen: { ID: string }[] = await servers.api("service/db?choose=3|key");
  assert.deepEqual(
    (await file("chosen")).trim().split(" "),
    chosen.map(({ ID }) => ID),
  );
  const seen = async (): Promise<string[]> => (await file("seen")).trim().split("\n");
  await put("two");
  await until(seen, ["one", "two"]);
  await node.process?.stop("SIGKILL");
  await put("three");
  await node.start();
  await until(seen, ["one", "two", "three"]);
});
