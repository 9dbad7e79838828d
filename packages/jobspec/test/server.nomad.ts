// nomad: 1.11.3
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { acceptJob, findUnsupported, type Job, loadJob, parseJob } from "../src/index.ts";
import { startNomad } from "./real-nomad.ts";
import { INVALID, INVALID_HERE, VALID, WITH_SERVICES } from "./rule-cases.ts";
import { jobWith, type Parts, pruned, sample } from "./support.ts";

const scheduling = "default_scheduler_config { memory_oversubscription_enabled = true }";
const { call, stop } = await startNomad(`server { enabled = true bootstrap_expect = 1 ${scheduling} }`);
after(stop);

async function nomadRefuses(parts: Parts): Promise<boolean> {
  const reply = call<{ Error: string }>("validate/job", { Job: parseJob(jobWith(parts)) });
  return reply.then(
    ({ Error: reason }) => reason !== "",
    () => true,
  );
}

test("Nomad gives each rule's case the verdict that its list says", async () => {
  const wrong: Parts[] = [];
  for (const [parts] of INVALID) if (!(await nomadRefuses(parts))) wrong.push(parts);
  for (const parts of [...VALID, ...WITH_SERVICES, ...INVALID_HERE.map(([each]) => each)])
    if (await nomadRefuses(parts)) wrong.push(parts);
  assert.deepEqual(wrong, []);
});

/** What a server adds of its own accord. */
const ADDED = /^(Status|Version|SubmitTime|\w+Index|Identity)$/;

function comparable(job: Job): unknown {
  const text = JSON.stringify(job, (key, value) => {
    if (key === "Constraints")
      return value?.filter(({ LTarget }: { LTarget: string }) => LTarget !== "${attr.os.signals}");
    return ADDED.test(key) || value === false || value === 0 ? undefined : value;
  });
  return pruned(JSON.parse(text.replaceAll('"Url":', '"URL":')));
}

test("a job completed here equals the one that Nomad stores, and Nomad's can run here", async () => {
  const texts = [sample("everything-we-run.nomad.hcl"), ...[{}, { job: 'type = "batch"' }, ...VALID].map(jobWith)];
  for (const [index, text] of texts.entries()) {
    const parsed = { ...parseJob(text), ID: `job${index}` };
    await call("jobs", { Job: parsed });
    const stored = await call<Job>(`job/${parsed.ID}`);
    assert.deepEqual(comparable({ ...loadJob(text), ID: parsed.ID }), comparable(stored));
    for (const group of stored.TaskGroups) assert.deepEqual(findUnsupported(stored, { group }), []);
    assert.deepEqual(comparable(acceptJob(stored)), comparable(stored));
  }
});

test("services completed here equal those that Nomad stores", async () => {
  const features = { drivers: ["raw_exec"], blocks: ["group.service", "task.service"] };
  const servicesOf = ({ TaskGroups }: Job): unknown => {
    const services = TaskGroups.flatMap((group) => [group, ...group.Tasks].map(({ Services }) => Services));
    return pruned(
      JSON.parse(JSON.stringify(services, (key, value) => (key === "Namespace" ? undefined : value || undefined))),
    );
  };
  for (const parts of WITH_SERVICES) {
    const parsed = parseJob(jobWith(parts));
    await call("jobs", { Job: parsed });
    const stored = await call<Job>("job/j");
    assert.deepEqual(servicesOf(acceptJob(parsed, { features })), servicesOf(stored));
    assert.deepEqual(servicesOf(acceptJob(stored, { features })), servicesOf(stored));
  }
});
