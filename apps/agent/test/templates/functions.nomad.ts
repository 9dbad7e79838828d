// nomad: 1.11.3
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { after, test } from "node:test";
import { waitFor } from "@cgwarden/vm/host";
import { LACKING_FUNCTIONS } from "../../src/hooks/template/functions/names.ts";
import { startConsul, startDevAgent } from "../services/real-programs.ts";
import { CASES, KEYS, outcome, RESULTS_FILE, SERVICES } from "./function-cases.ts";

const consul = await startConsul();
after(() => consul.process.stop());
for (const [key, body] of Object.entries(KEYS))
  await fetch(`http://${consul.address}/v1/kv/app/${key}`, { method: "PUT", body });
for (const service of SERVICES) await consul.api("agent/service/register", service);
await waitFor(async () => (await consul.api("health/service/web?passing")).length === SERVICES.length);
const nomad = await startDevAgent(
  "Nomad",
  consul,
  'client { template { function_denylist = ["plugin", "writeToFile"] } }',
);
after(() => nomad.process.stop());

/** A group for each text, as a template that fails ends its task. Gives the file, or the failure. */
async function renderInNomad(ID: string, texts: readonly string[]): Promise<(string | Error)[]> {
  const TaskGroups = texts.map((EmbeddedTmpl, index) => ({
    Name: `${index}`,
    RestartPolicy: { Attempts: 0, Mode: "fail" },
    ReschedulePolicy: { Attempts: 0, Unlimited: false },
    EphemeralDisk: { SizeMB: 10 },
    Tasks: [
      {
        Name: "t",
        Driver: "raw_exec",
        Config: { command: "/bin/true" },
        Resources: { CPU: 10, MemoryMB: 10 },
        LogConfig: { Disabled: true, MaxFiles: 1, MaxFileSizeMB: 1 },
        Templates: [{ EmbeddedTmpl, DestPath: "out" }],
      },
    ],
  }));
  await nomad.api("jobs", { Job: { ID, Type: "batch", TaskGroups } });
  const ended = async () =>
    (await nomad.api(`job/${ID}/allocations`)).filter((it) => /complete|failed/.test(it.ClientStatus));
  await waitFor(async () => (await ended()).length === texts.length, { timeoutMs: 180_000, intervalMs: 300 });
  return Promise.all(
    (await ended())
      .sort((a, b) => a.TaskGroup - b.TaskGroup)
      .map(async ({ ID, ClientStatus, TaskStates }) =>
        ClientStatus === "failed"
          ? new Error(TaskStates.t.Events.map((event) => event.DisplayMessage).join("; "))
          : (await fetch(`http://${nomad.address}/v1/client/fs/cat/${ID}?path=t/out`)).text(),
      ),
  );
}

test("every case gives what Nomad renders, or fails in both", async () => {
  const ours = await Promise.all(CASES.map(outcome));
  const [sound, failing] = [CASES.filter((_, at) => ours[at] !== null), CASES.filter((_, at) => ours[at] === null)];
  // Nomad starts a process for each file, so the sound cases share one.
  const [all, ...failures] = await renderInNomad("cases", [sound.join("\x1e\n"), ...failing]);
  if (all instanceof Error) throw all;
  const texts = all.split("\x1e\n");
  const theirs = ours.map((text) => {
    const result = text === null ? failures.shift() : texts.shift();
    return result instanceof Error && /Template failed: .*execute/.test(result.message) ? null : `${result}`;
  });
  if (process.env.RECORD) writeFileSync(RESULTS_FILE, `${JSON.stringify(theirs, null, 2)}\n`);
  assert.deepEqual(ours, theirs);
  assert.deepEqual(JSON.parse(readFileSync(RESULTS_FILE, "utf8")), theirs);
});

test("Nomad has each function that we list as lacking, and not sprig's that read the host", async () => {
  const mention = (names: Iterable<string>) => `{{ if false }}{{ print ${[...names].join(" ")} }}{{ end }}known`;
  const [lacking, absent] = await renderInNomad("names", [mention(LACKING_FUNCTIONS), mention(["sprig_env"])]);
  assert.equal(lacking, "known");
  assert.match(`${absent}`, /function "sprig_env" not defined/);
});
