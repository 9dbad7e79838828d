import { completeJob, parseJob } from "@cgwarden/jobspec";
import { expect, test } from "vitest";
import { classifyChange } from "./compare.ts";

function jobWith({ job = "", group = "", task = "", config = "", resources = "" }) {
  return completeJob(
    parseJob(`job "j" {
      ${job}
      group "g" {
        ${group}
        task "t" {
          driver = "raw_exec"
          ${task}
          config {
            command = "sleep"
            ${config}
          }
          resources {
            ${resources}
          }
        }
      }
    }`),
  );
}

const classify = (before, after) => classifyChange(before, before.TaskGroups[0], after, after.TaskGroups[0]);

test.each([
  ["none", { job: "priority = 70" }],
  ["none", { job: 'name = "other"' }],
  ["none", { job: 'datacenters = ["dc1"]' }],
  ["none", { job: 'ui { description = "x" }' }],
  ["none", { job: "update { max_parallel = 3 }" }],
  ["none", { group: "count = 3" }],
  ["none", { group: 'shutdown_delay = "1s"' }],
  ["none", { group: "restart { attempts = 9 }" }],
  ["none", { group: 'reschedule { delay = "9s" }' }],
  ["none", { group: "migrate { max_parallel = 2 }" }],
  ["none", { group: 'disconnect { lost_after = "1h" }' }],
  ["none", { task: 'kill_timeout = "9s"\nkill_signal = "SIGTERM"\nshutdown_delay = "1s"' }],
  ["none", { task: 'constraint {\nattribute = "a"\nvalue = "a"\n}' }],
  ["limits", { resources: "memory = 64" }],
  ["limits", { resources: "memory_max = 999" }],
  ["limits", { resources: "cores = 1" }],
  ["limits", { config: "pids_limit = 9" }],
  ["destructive", { job: 'meta { a = "b" }' }],
  ["destructive", { group: 'network {\nport "http" {}\n}' }],
  ["destructive", { group: "ephemeral_disk { size = 999 }" }],
  ["destructive", { task: 'env { A = "" }' }],
  ["destructive", { task: 'user = "nobody"' }],
  ["destructive", { task: "logs { max_files = 2 }" }],
  ["destructive", { config: 'args = ["1"]' }],
  ["destructive", { resources: "secrets = 2" }],
])("the change is %s for %o", (kind, change) => {
  expect([classify(jobWith({}), jobWith(change)), classify(jobWith(change), jobWith({}))]).toEqual([kind, kind]);
});

test.each([
  { group: 'volume "v" {\ntype = "host"\nsource = "v"\n}' },
  { task: 'artifact { source = "https://example.com/a" }' },
  { task: "vault {}" },
  { task: "identity { env = true }" },
  { resources: 'device "gpu" {}' },
])("a block that is not listed as safe in place replaces the task: %o", (change) => {
  expect(classify(jobWith({}), jobWith(change))).toBe("destructive");
});

test("a zero value is the same as none, and meta counts as the task sees it", () => {
  const plain = jobWith({});
  expect(classify(plain, { ...plain, VaultNamespace: "", Payload: null, Dispatched: false })).toBe("none");
  expect(classify(jobWith({ job: 'meta { a = "b" }' }), jobWith({ task: 'meta { a = "b" }' }))).toBe("none");
});
