import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { systemClock } from "@cgwarden/core";
import { expect, onTestFinished, test } from "vitest";
import { defaultJavaConfig } from "../../config/java-settings.ts";
import { java } from "./java-entry.ts";

const taskWith = (Config, fields) => ({ Name: "t", Driver: "java", Config, ...fields });

function hostWith(script) {
  const stateDir = mkdtempSync(join(tmpdir(), "java-"));
  onTestFinished(() => rmSync(stateDir, { recursive: true }));
  const runs = join(stateDir, "runs");
  if (script) writeFileSync(join(stateDir, "java"), `#!/bin/sh\nprintf x >>${runs}\n${script}`, { mode: 0o755 });
  const config = { java: { ...defaultJavaConfig, searchPath: stateDir } };
  return {
    context: { config, stateDir, isRoot: true, host: {}, clock: systemClock },
    runs: () => (existsSync(runs) ? readFileSync(runs).length : 0),
  };
}

test("the keys become java's arguments, in Nomad's order", () => {
  const Config = { class: "Main", class_path: "${dir}", jvm_options: ["-Xmx1g"], args: [1], pids_limit: 9 };
  expect(java.readConfig(taskWith(Config), () => "/local")).toMatchObject({
    args: ["-Xmx1g", "-cp", "/local", "Main", "1"],
    pidsLimit: 9,
  });
  expect(() => java.readConfig(taskWith({ command: "x" }))).toThrow(/java has no "command"/);
  expect(() => java.readConfig(taskWith({}))).toThrow(/jar_path or class is required/);
  expect(() => java.readConfig(taskWith({ class: "A", pid_mode: "x" }))).toThrow(/pid_mode must be/);
});

test("what the plugin forbids or the driver lacks is refused by name", () => {
  const VolumeMounts = [{ PropagationMode: "bidirectional", SELinuxLabel: "z" }];
  const task = taskWith({ class: "A", cap_add: ["sys_admin"] }, { VolumeMounts });
  expect(java.refusals(task, java.readConfig(task), hostWith().context).join()).toMatch(
    /java plugin's allow_caps.*propagation_mode "bidirectional".*selinux_label/,
  );
});

test("the start runs no JVM, and one installation is asked for its version once", async () => {
  const { context, runs } = hostWith(`printf 'Picked up X\\njava version "1.8.0_292"\\nJRE\\nVM\\n' >&2`);
  expect([(await java.probe(context)).healthy, runs()]).toEqual([true, 0]);
  const attributes = { version: "1.8.0_292", runtime: "JRE", vm: "VM" };
  const nextAgent = { ...context };
  for (const each of [context, context, nextAgent, nextAgent])
    expect((await java.probe(each)).attributes).toEqual(attributes);
  expect(runs()).toBe(1);
});

test("a java that is missing or broken is unhealthy, with the reason", async () => {
  expect(await java.probe(hostWith().context)).toEqual({ healthy: false, description: "no java on the agent's PATH" });
  const { context } = hostWith("echo no libjvm >&2; exit 1");
  await java.probe(context);
  expect(await java.probe(context)).toMatchObject({ healthy: false, description: expect.stringMatching(/no libjvm/) });
});
