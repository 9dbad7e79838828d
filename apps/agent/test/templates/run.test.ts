import { spawnSync } from "node:child_process";
import { expect, inject, test } from "vitest";
import { jobText } from "../services/job-text.ts";
import { item, template } from "./job-text.ts";

function run(data, ...flags) {
  const job = jobText({ argv: ["cat", "local/f"], task: template("local/f", data) })
    .replace("{", '{\ntype = "batch"')
    .replace(/update \{[^}]*\}/, "reschedule { attempts = 0 }");
  const words = [inject("cli"), "run", "--no-cgroups", ...flags, "-"];
  const { status, stdout, stderr } = spawnSync(process.execPath, words, {
    input: job,
    encoding: "utf8",
    timeout: 25_000,
  });
  return [status, stdout + stderr];
}

test("run renders a variable that a flag gives, and ends with its job", () => {
  expect(run(`${item("a")}\n`, "--nomad-var", "nomad/jobs/web:a=one")).toEqual([0, expect.stringContaining("[t] one")]);
});

test("run does not wait for a variable that nothing can set", () => {
  expect(run(item("a"))).toEqual([1, expect.stringContaining("--nomad-var nomad/jobs/web:KEY=VALUE")]);
});

test("run refuses a function that we lack before anything starts", () => {
  const [status, output] = run('{{ plugin "x" }}');
  expect([status > 0, output.includes("Received")]).toEqual([true, false]);
  expect(output).toMatch(/"plugin" on line 1 of the template is not supported/);
});
