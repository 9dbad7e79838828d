// timeout: 900
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { parseJob } from "@cgwarden/jobspec";
import { cli, freePorts, start, tempDir, waitFor } from "@cgwarden/vm/host";
import { check, jobText, service } from "./job-text.ts";
import { startConsul, until } from "./real-programs.ts";

const [ROUNDS, JOBS_A_ROUND] = [20, 5];

test("after 100 starts and stops, with the agent killed amid them, Consul has just what runs", async (context) => {
  const consul = await startConsul();
  context.after(() => consul.process.stop());
  const [port] = await freePorts(1);
  const folder = tempDir({
    "agent.hcl": `ports { http = ${port} }
      client { network_interface = "lo", cpu_total_compute = 40000 }
      consul { address = "${consul.address}" }
      plugin "raw_exec" { config { enabled = true } }`,
  });
  const argv = [cli, "agent", "--no-cgroups", `--config=${folder}/agent.hcl`, `--data-dir=${folder}/data`];
  let agent = start(argv);
  context.after(() => agent.stop());
  async function call(path: string, method = "GET", body?: object): Promise<unknown> {
    await agent.waitForOutput(/agent ready/);
    const headers = {
      "X-Nomad-Token": readFileSync(`${folder}/data/client/api.token`, "utf8").trim(),
      Connection: "close",
    };
    const reply = await fetch(`http://127.0.0.1:${port}/v1/${path}`, { method, headers, body: JSON.stringify(body) });
    assert.equal(reply.status, 200);
    return reply.json();
  }
  const submit = (name: string): Promise<unknown> => {
    const text = jobText({
      name,
      group: service("consul", name, 'port = "http"', check("tcp")),
      task: service("consul", name),
    });
    return call("jobs", "PUT", { Job: parseJob(text) });
  };
  const names = async (): Promise<string[]> =>
    Object.values<{ Service: string }>(await consul.api("agent/services")).map(({ Service }) => Service);

  await submit("stays");
  for (let round = 0; round < ROUNDS; round++) {
    const jobs = Array.from({ length: JOBS_A_ROUND }, (_, index) => `job-${round}-${index}`);
    const steps = [submit, (name: string) => call(`job/${name}`, "DELETE")];
    for (const [index, step] of steps.entries()) {
      await Promise.all(jobs.map(step));
      // Each round strikes in the other step, and a little later into it.
      await sleep(round % 2 === index ? 4 * round : 100);
      if (round % 2 !== index) continue;
      await agent.stop("SIGKILL");
      agent = start(argv);
    }
  }
  await until(names, ["stays", "stays"]);
  assert.equal(Object.keys(await consul.api("agent/checks")).length, 1);
  await call("job/stays", "DELETE");
  await until(names, []);
  const haveEnded = async (): Promise<boolean> =>
    ((await call("allocations")) as { ClientStatus: string }[]).every(
      ({ ClientStatus }) => ClientStatus === "complete",
    );
  await waitFor(haveEnded);
});
