// nomad: 1.11.3
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { waitFor } from "@cgwarden/vm/host";
import { interpolate, parseJob, readDriverConfig } from "../src/index.ts";
import { startNomad } from "./real-nomad.ts";
import { CONSTRAINTS, ENV_FILE, TEMPLATES } from "./runtime-cases.ts";
import { jobWith } from "./support.ts";

const meta = CONSTRAINTS.flatMap(([value], index) => (value === undefined ? [] : `k${index} = "${value}"`));
const { call, stop, dataDir } = await startNomad(`server { enabled = true bootstrap_expect = 1 }
client { enabled = true meta { ${meta.join(" ")} } }`);
after(stop);
before(() => waitFor(async () => (await call<{ Status: string }[]>("nodes"))[0]?.Status === "ready"));

const job = parseJob(jobWith({ job: 'type = "batch"' }));
const task = job.TaskGroups?.[0]?.Tasks?.[0];

test("Nomad's scheduler gives each constraint the recorded verdict", async () => {
  const wrong = [];
  for (const [index, each] of CONSTRAINTS.entries()) {
    const [, Operand, RTarget, passes] = each;
    const Job = { ...job, Constraints: [{ LTarget: `\${meta.k${index}}`, Operand, RTarget }] };
    const { FailedTGAllocs } = await call<{ FailedTGAllocs: object | null }>("job/j/plan", { Job });
    if ((FailedTGAllocs === null) !== passes) wrong.push(each);
  }
  assert.deepEqual(wrong, []);
});

test("Nomad's client fills in arguments, templates and an environment file as we do", async () => {
  const Env = { A: "one two" };
  // Not in `Env`, whose values Nomad fills in from each other in a random order.
  const Meta = { B: "${A}" };
  const words = ["${A}", "${ A }", "$${A}", "%%{x}", '${env["A"]}', "$A $$ $(x)", ""];
  const printEnv = Object.keys(ENV_FILE.values).map((name) => `"$${name}"`);
  const Config = {
    command: "/bin/sh",
    args: ["-c", `printf '%s\\0' "$@" ${printEnv.join(" ")} > seen`, "sh", ...words],
  };
  const Templates = [
    ...TEMPLATES.map(([EmbeddedTmpl], index) => ({ EmbeddedTmpl, DestPath: `t${index}` })),
    { EmbeddedTmpl: ENV_FILE.text, DestPath: "env", Envvars: true },
  ];
  const Tasks = [{ ...task, Config, Env, Meta, Templates }];
  await call("jobs", { Job: { ...job, TaskGroups: [{ Name: "g", Tasks }] } });
  type Allocation = { ID: string; ClientStatus: string; TaskStates: unknown };
  const ended = await waitFor(async () =>
    (await call<Allocation[]>("job/j/allocations")).find((it) => /complete|failed/.test(it.ClientStatus)),
  );
  assert.equal(ended.ClientStatus, "complete", JSON.stringify(ended.TaskStates));

  const read = (name: string) => readFileSync(join(dataDir, "alloc", ended.ID, "t", name), "utf8");
  const fill = (text: string) => interpolate(text, (name) => (name === "A" ? Env.A : undefined));
  const { args } = readDriverConfig({ Name: "t", Driver: "raw_exec", Config }, fill);
  assert.deepEqual(read("seen").split("\0"), [...args.slice(3), ...Object.values(ENV_FILE.values), ""]);
  assert.deepEqual(
    TEMPLATES.map(([text], index) => [text, read(`t${index}`)]),
    TEMPLATES,
  );
});
