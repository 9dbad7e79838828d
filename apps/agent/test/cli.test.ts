import { spawnSync } from "node:child_process";
import { expect, inject, test } from "vitest";

const cgwarden = (...words) => spawnSync(process.execPath, [inject("cli"), ...words], { encoding: "utf8" });

test.each(["--version", "-version", "version"])("%s prints the version", (word) => {
  expect(cgwarden(word).stdout).toMatch(/^cgwarden \d+\.\d+\.\d+\n$/);
});

test.each([
  [["rnu"], /Did you mean run/],
  [["run", "-best-efort", "x"], /Did you mean --best-effort/],
  [["run", "--no-cgroups", "/no/such file.hcl"], /\/no\/such file\.hcl/],
  [["run"], /missing required argument/],
])("the mistake %j gets exit 2 and a message, with no stack trace or colour in a pipe", (words, message) => {
  const { status, stderr } = cgwarden(...words);
  expect([status, stderr]).toEqual([2, expect.stringMatching(message)]);
  expect(stderr).not.toMatch(/\n +at /);
  expect(stderr).not.toContain("\x1b");
});

test.each([
  ["cgwarden mi", "migrate"],
  ["cgwarden alloc lo", "logs"],
  ["cgwarden run --best", "--best-effort"],
  ["cgwarden run -no-c", "-no-cgroups"],
])("bash completes `%s` to %s", (line, expected) => {
  const script = `cgwarden() { "$NODE" "$CLI" "$@"; }; eval "$(cgwarden completion bash)"
    COMP_WORDS=(${line}); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _cgwarden; echo "\${COMPREPLY[@]}"`;
  const env = { NODE: process.execPath, CLI: inject("cli"), PATH: process.env.PATH };
  expect(spawnSync("bash", ["-c", script], { env, encoding: "utf8" }).stdout).toBe(`${expected}\n`);
});
