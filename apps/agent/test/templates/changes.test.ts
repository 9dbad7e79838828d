import { statSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { service } from "../services/job-text.ts";
import { item, template } from "./job-text.ts";
import { soon, startTemplateRig } from "./support.ts";

async function running(task, options = {}) {
  const rig = await startTemplateRig(options);
  await rig.put({ a: "one", b: "same" });
  await rig.submit({ task, group: options.group });
  await soon(() => rig.status()).toBe("running");
  return rig;
}

const signalled = (name = "SIGHUP") => `change_mode = "signal";change_signal = "${name}"`;
const script = (command, more = "") =>
  `change_mode = "script";change_script {;command = "${command.split(" ")[0]}";args = ["${command.split(" ")[1] ?? ""}"];${more};}`;

test("a task waits for its data, and an event names what is missing", async () => {
  const rig = await startTemplateRig();
  await rig.submit({ task: template("local/f", item("a")) });
  await soon(() => rig.said("Template")).toEqual(["Missing: nomad.var.block(nomad/jobs/web@default.global)"]);
  expect([rig.starts(), rig.file("local/f")]).toEqual([0, undefined]);
  await rig.put({ a: "one" });
  await soon(() => rig.status()).toBe("running");
  expect(rig.file("local/f")).toBe("one");
});

test("a stop does not wait for missing data", async () => {
  const rig = await startTemplateRig();
  await rig.submit({ task: template("local/f", item("a")) });
  await soon(() => rig.own.asked.length).toBeGreaterThan(0);
  await rig.stop();
  await soon(() => rig.status()).toBe("complete");
  expect(rig.starts()).toBe(0);
});

test("a change restarts the task with its new variables, and one that leaves the text alone does not", async () => {
  const rig = await running(template("secrets/env", `A=${item("a")}`, "env = true"));
  await rig.put({ a: "one", b: "other" });
  await rig.put({ a: "two" });
  await soon(() => rig.host.runs.map(({ launch }) => launch.env.A)).toEqual(["one", "two"]);
  expect(rig.said("Restart Signaled")).toEqual(["Template with change_mode restart re-rendered"]);
});

test("templates that change together send each signal once, and each file is replaced whole", async () => {
  const modes = [signalled(), signalled(), signalled("SIGUSR1"), 'change_mode = "noop"', script("exit 0")];
  const blocks = modes.map((mode, index) => template(`local/${index}`, item("a"), mode));
  const rig = await running(blocks.join("") + template("local/same", item("b")));
  const before = statSync(rig.pathOf("local/0")).ino;
  await rig.put({ a: "two", b: "same" });
  await soon(() => rig.said("Task hook message")).toEqual([expect.stringContaining("successfully ran script exit")]);
  expect([rig.own.heard, rig.starts()]).toEqual([["SIGHUP", "SIGUSR1", "exit 0"], 1]);
  expect(modes.map((_mode, index) => rig.file(`local/${index}`))).toEqual(Array(5).fill("two"));
  expect(statSync(rig.pathOf("local/0")).ino).not.toBe(before);
});

test.each([
  ["exit 3", "", /exited with code 3/, "running"],
  ["exit 3", "fail_on_error = true", /exited with code 3/, "failed"],
  ["hang", 'timeout = "50ms"', /did not end in 50ms/, "running"],
])("the script %s with %j is reported", async (command, more, message, status) => {
  const rig = await running(template("local/f", item("a"), script(command, more)));
  await rig.put({ a: "two" });
  await soon(() => rig.said("Task hook failed")).toEqual([expect.stringMatching(message)]);
  await soon(() => rig.status()).toBe(status);
  expect(rig.own.heard.includes("killed")).toBe(command === "hang");
});

test("once renders once, and the agent's wait holds back a template with none of its own", async () => {
  const plain = `template {\ndestination = "local/slow"\ndata = ${JSON.stringify(item("a"))}\n}\n`;
  const quick = template("local/quick", item("a"), 'change_mode = "noop"');
  const rig = await running(template("local/once", item("a"), "once = true") + plain + quick, {
    template: { wait: { minMs: 600_000, maxMs: 600_000 } },
  });
  const files = () => ["once", "slow", "quick"].map((name) => rig.file(`local/${name}`));
  await rig.put({ a: "two" });
  await soon(files).toEqual(["one", "one", "two"]);
  await rig.node.runner.list()[0].restart({});
  await soon(() => rig.starts()).toBe(2);
  expect(files()).toEqual(["one", "two", "two"]);
});

test("a variable that is deleted leaves the file and holds up no restart", async () => {
  const rig = await running(template("local/f", item("a")));
  await rig.purge();
  await soon(() => rig.said("Template")).toEqual([expect.stringMatching(/^Missing: /)]);
  await rig.node.runner.list()[0].restart({});
  await soon(() => rig.starts()).toBe(2);
  expect(rig.file("local/f")).toBe("one");
});

test("the tasks of a group share one query, which outlives the task that first asked", async () => {
  const task = template("local/f", item("a"), signalled());
  const rig = await running(task, { group: "count = 3" });
  await soon(() => rig.starts()).toBe(3);
  rig.own.asked.length = 0;
  await rig.put({ a: "two" });
  await soon(() => rig.own.heard.length).toBe(3);
  expect(rig.own.asked).toHaveLength(1);
  await rig.submit({ task, group: "count = 1" });
  await soon(() => rig.host.runs.filter(({ process }) => process.alive).length).toBe(1);
  await rig.put({ a: "three" });
  await soon(() => rig.own.heard.length).toBe(4);
});

test("another job cannot read a variable by way of a query that is already open", async () => {
  const rig = await running(template("local/f", item("a")));
  await rig.submit({ name: "other", task: template("local/f", item("a")) });
  await soon(() => rig.status("other")).toBe("failed");
  expect(rig.said("Setup Failure")[0]).toMatch(
    /^Template failed: nomad\.var\.block\(nomad\/jobs\/web@.*nomad\/jobs\/other/,
  );
  expect([rig.file("local/f", "other"), rig.status()]).toEqual([undefined, "running"]);
});

test("an agent's restart leaves a task alone whose data is the same, whatever it did to its files", async () => {
  const rig = await running(
    template("local/edited", item("a")) +
      template("local/stamped", `{{ timestamp "05.000" }} ${item("a")}`) +
      template("local/fixed", "{{ timestamp `05.000` }}") +
      template("local/services", '{{ range nomadService "db" }}{{ .Name }}{{ end }}') +
      template("local/last", item("b"), signalled()),
    { group: "" },
  );
  await rig.submit({ name: "db", group: service("nomad", "db", 'port = "http"') });
  await soon(() => [rig.file("local/services"), rig.starts()]).toEqual(["db", 3]);
  writeFileSync(rig.pathOf("local/edited"), "the task's own");
  const files = () => ["edited", "stamped", "fixed", "services"].map((name) => rig.file(`local/${name}`));
  const before = files();
  await rig.restart();
  await sleep(1300);
  expect([files(), rig.starts(), rig.own.heard]).toEqual([before, 3, []]);
  await rig.submit({ name: "db", group: "count = 0" });
  await soon(() => rig.file("local/services")).toBe("");
});

test("what changed while the agent was away restarts the task, and no secret is stored", async () => {
  const rig = await running(template("secrets/env", `A=${item("a")}`, "env = true"));
  rig.own.outage = () => new Promise(() => {});
  await rig.restart();
  await rig.put({ a: "hunter2-hunter2" });
  rig.own.outage = undefined;
  await rig.restart();
  await soon(() => rig.host.runs.map(({ launch }) => launch.env.A)).toEqual(["one", "hunter2-hunter2"]);
  expect(JSON.stringify([rig.store.values("runner"), rig.events, rig.warnings])).not.toContain("hunter2");
});

test("a signal that was waiting for its splay is sent by the next agent", async () => {
  const rig = await running(template("local/f", item("a"), `${signalled()};splay = "100000h"`));
  await rig.put({ a: "two" });
  await soon(() => rig.file("local/f")).toBe("two");
  const random = vi.spyOn(Math, "random").mockReturnValue(0);
  onTestFinished(() => random.mockRestore());
  await rig.restart();
  await soon(() => rig.own.heard).toEqual(["SIGHUP"]);
});

test.each([
  [0, "running"],
  [1, "failed"],
])("with %i retry attempts, a source that fails leaves a task %s", async (attempts, status) => {
  const nomad = { attempts, backoffMs: 10, maxBackoffMs: 50 };
  const rig = await running(template("local/f", item("b")), { template: { retry: { nomad } } });
  rig.own.outage = () => Promise.reject(new Error("the key file is lost"));
  await rig.put({ b: "same" });
  await soon(() => rig.said(attempts ? "Killing" : "Template")[0]).toMatch(/nomad\.var\.block.*the key file is lost/);
  await soon(() => rig.status()).toBe(status);
  expect(rig.file("local/f")).toBe("same");
});
