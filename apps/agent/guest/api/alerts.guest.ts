// full: v2 v1
// prometheus
// timeout: 600
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { prometheusPath, repoRoot, start, tempDir, waitFor } from "@cgwarden/vm/guest";
import { Agent, shellJob } from "../service/agent-support.ts";

interface Alert {
  readonly state: string;
  readonly labels: Record<string, string>;
  readonly annotations: { readonly summary: string };
}

async function ask<T>(path: string): Promise<T> {
  return ((await (await fetch(`http://127.0.0.1:9090/api/v1/${path}`)).json()) as { data: T }).data;
}

async function untilFiring(expected: readonly string[]): Promise<void> {
  const holds = async (): Promise<boolean> => {
    const firing = (await ask<{ alerts: Alert[] }>("alerts")).alerts.filter(({ state }) => state === "firing");
    const told = firing.map(({ labels, annotations }) => `${labels.alertname}: ${annotations.summary}`);
    return assert.deepEqual(told.sort(), expected) ?? true;
  };
  await waitFor(holds, { timeoutMs: 200_000, intervalMs: 2000 }).catch(holds);
}

test("Prometheus scrapes the agent, and the shipped rules fire for the jobs in trouble alone", async (context) => {
  const agent = new Agent();
  await agent.start();
  context.after(async () => {
    await agent.stopAll();
    await agent.kill("SIGTERM");
  });
  await agent.runIdle("healthy");
  await agent.submit(shellJob("huge", "true", { resources: { MemoryMB: 100_000 } }));
  // This one is over before the first scrape, so Prometheus never sees its count rise.
  await agent.submit(shellJob("hog", "exec tail /dev/zero"));
  await agent.waitForStatus("hog", "failed");

  const config = {
    global: { scrape_interval: "5s", evaluation_interval: "5s" },
    rule_files: [join(repoRoot, "apps/agent/prometheus/cgwarden.rules.yml")],
    scrape_configs: [
      {
        job_name: "cgwarden",
        metrics_path: "/v1/metrics",
        params: { format: ["prometheus"] },
        authorization: { credentials_file: join(agent.dataDir, "client/metrics.token") },
        static_configs: [{ targets: ["127.0.0.1:4646"] }],
      },
    ],
  };
  const cwd = tempDir({ "prometheus.yml": JSON.stringify(config) });
  const flags = ["--config.file=prometheus.yml", "--storage.tsdb.path=data", "--web.listen-address=127.0.0.1:9090"];
  const prometheus = start([prometheusPath(), ...flags], { cwd });
  context.after(() => prometheus.stop("SIGKILL"));
  await prometheus.waitForOutput(/Server is ready/, 120_000);
  await agent.submit(shellJob("crasher", "exit 1", { restarts: 3 }));

  const lasting = [
    "TaskCrashLooping: Task t of crasher restarted 3 times in 15 minutes",
    "TaskOutOfMemory: Task t of hog was killed for memory",
  ];
  await untilFiring(["JobCannotBePlaced: 1 allocations of huge wait to be placed", ...lasting]);
  await agent.stop("huge");
  await untilFiring(lasting);
  const { groups } = await ask<{ groups: { rules: { health: string }[] }[] }>("rules");
  assert.deepEqual([...new Set(groups.flatMap(({ rules }) => rules.map(({ health }) => health)))], ["ok"]);
});
