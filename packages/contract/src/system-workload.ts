import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { parseCpuSet } from "@cgwarden/core";
import type { StartWorkload } from "./workload.ts";

/** Only a frozen shell is waited for this long; one that runs is given as long as it needs. */
const SILENCE_MS = 300;

/** A shell that reads its orders from a pipe and answers each with an exit status. */
export const startSystemWorkload: StartWorkload = async (group) => {
  const shell = spawn("/bin/sh", [], { stdio: ["pipe", "pipe", "ignore"] });
  await once(shell, "spawn");
  const pid = shell.pid as number;
  const answers = createInterface({ input: shell.stdout })[Symbol.asyncIterator]();
  // Orders to a shell that was killed are answered by the end of its output.
  shell.stdin.on("error", () => undefined);
  shell.once("exit", () => shell.stdin.destroy());
  const order = async (command: string): Promise<boolean> => {
    shell.stdin.write(`${command}\necho $?\n`);
    return (await answers.next()).value === "0";
  };
  const status = (key: string): string =>
    new RegExp(`^${key}:\\s*(.*)$`, "m").exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? "";
  const isAlive = (): boolean =>
    shell.exitCode === null && shell.signalCode === null && !status("State").startsWith("Z");
  try {
    await order(":");
    await group.addProcess(pid);
  } catch (error) {
    shell.kill("SIGKILL");
    throw error;
  }
  return {
    pid,
    isAlive,
    cpus: () => [...parseCpuSet(status("Cpus_allowed_list"))],
    responds: () => Promise.race([order(":"), setTimeout(SILENCE_MS, false)]),
    canOpen: (device) => order(`true </dev/${device}`),
    // A shell that cannot fork exits, so a subshell takes the risk.
    daemonize: () => order("(setsid sleep 1000 >&- &)"),
    // tail keeps all of a line, and this one has no end. The bound is for a limit that is not enforced.
    exhaustMemory: async () => void (await order("(ulimit -v 1000000; exec tail /dev/zero >&-)")),
    work: async () => void (await order("x=$(seq 20000); i=0; while [ $i -lt 3000 ]; do i=$((i+1)); done")),
    strain: async () => void (await order("timeout 1 sh -c 'while :; do :; done & while :; do :; done'")),
    swell: async () => void (await order("timeout 3 dd if=/dev/zero of=/dev/null bs=4M count=1")),
    storm: () => void shell.stdin.write("for i in 1 2 3; do (while :; do (sleep 1000 &); done) >&- & done\n"),
    exit: () => void shell.stdin.end(),
  };
};
