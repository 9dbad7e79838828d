// ci: v2
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { cli, run, start, tempDir, waitFor } from "@cgwarden/vm/guest";
import { Client, shellJob } from "../service/agent-support.ts";

const ASK = `
  ask() { curl -s -w ' %{http_code}\\n' --unix-socket /secrets/api.sock -H "X-Nomad-Token: $1" "localhost/v1/$2"; }
  echo "$(id -un) $NOMAD_UNIX_ADDR"
  ask "$NOMAD_TOKEN" jobs
  while :; do ask "$(cat /secrets/nomad_token)" var/nomad/jobs/web; sleep 1; done`;

test("an exec task reads its variable through the Task API, before and after the agent's restart", async () => {
  const dataDir = tempDir();
  const client = new Client(dataDir);
  const launch = async () => {
    const agent = start([cli, "agent", "--dev", "--data-dir", dataDir]);
    after(() => agent.stop());
    await agent.waitForOutput(/agent ready/);
    return agent;
  };
  const put = async (value) => {
    const { code, output } = await run([cli, "var", "put", "--force", "nomad/jobs/web", `x=${value}`]);
    assert.equal(code, 0, output);
  };
  const first = await launch();
  await put("one");
  const job = shellJob("web", ASK, { driver: "exec" }) as { TaskGroups: [{ Tasks: [object] }] };
  Object.assign(job.TaskGroups[0].Tasks[0], { Identity: { Env: true, File: true } });
  await client.submit(job);
  const { ID } = await client.waitForStatus("web", "running");
  const output = () => readFileSync(join(dataDir, "alloc", ID, "alloc/logs/t.stdout.0"), "utf8");
  await waitFor(() => assert.match(output(), /"x":"one"}} 200/) ?? true);
  assert.match(output(), /^nobody unix:\/\/\/secrets\/api.sock\nPermission denied.* 403\n/);

  await first.stop("SIGKILL");
  await launch();
  await put("two");
  await waitFor(() => assert.match(output(), /"x":"two"}} 200/) ?? true);
  assert.equal(output().match(/^nobody/gm)?.length, 1);
});
