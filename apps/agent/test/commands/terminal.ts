import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, inject, onTestFinished } from "vitest";
import { eventually } from "../api/harness.ts";

/** Runs a line of bash, which knows `cgwarden`, in a terminal that script(1) makes. */
export function inTerminal(line, columns = 80) {
  const prelude = `cgwarden() { "$NODE" "$CLI" "$@"; }; export -f cgwarden; stty rows 24 cols ${columns}`;
  const env = { ...process.env, SHELL: "/bin/bash", TERM: "xterm", NODE: process.execPath, CLI: inject("cli") };
  const child = spawn("script", ["-qec", `${prelude}; ${line}`, "/dev/null"], { env });
  onTestFinished(() => void child.kill("SIGKILL"));
  let output = "";
  child.stdout.on("data", (data) => (output += data));
  return {
    type: (keys) => child.stdin.write(keys),
    shows: (pattern) => eventually(() => expect(output).toMatch(pattern)),
    exited: once(child, "close").then(([code]) => ({ code, output })),
  };
}
