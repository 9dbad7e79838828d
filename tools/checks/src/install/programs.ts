import assert from "node:assert/strict";
import { chmodSync, cpSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { repoRoot, run, START_USER_MANAGER, tempDir } from "@cgwarden/vm/host";
import { addPackages, scriptOutput } from "./tools.ts";

const USED = ["cgroups", "launcher", "systemd", "fake-fs"].map((name) => `@cgwarden/${name}`);

/** A project outside the checkout, with the examples and the packed packages. */
export async function installExamples(tarballs: ReadonlyMap<string, string>): Promise<string> {
  const folder = tempDir();
  const overrides = Object.fromEntries(
    [...tarballs].flatMap(([name, path]) => (USED.includes(name) ? [] : [[name, `file:${path}`]])),
  );
  writeFileSync(join(folder, "package.json"), JSON.stringify({ private: true, overrides }));
  await addPackages(
    folder,
    USED.map((name) => tarballs.get(name) as string),
  );
  cpSync(join(repoRoot, "examples/programs"), folder, { recursive: true });
  chmodSync(folder, 0o755);
  return folder;
}

const IN_A_WORKER = `const { isMainThread, Worker } = require("node:worker_threads");
  const { CgroupError } = require("@cgwarden/cgroups");
  async function main() {
    const { cgroups } = await require("@cgwarden/cgroups/testing").openFakeCgroups();
    console.log(await cgroups.create("a", { cores: -1 }).catch((error) => error instanceof CgroupError));
    for (const stdio of ["pipe", "ignore", { rows: 1, columns: 9 }]) {
      const child = await require("@cgwarden/launcher").launch(["sh", "-c", "exit 3"], { stdio, seccomp: { deny: [] } });
      console.log((await child.exited).code);
      for (const stream of [child.stdin, child.stdout, child.stderr, child.terminal]) stream?.destroy();
    }
  }
  if (isMainThread) new Worker(__filename); else main();`;

export async function checkCommonJs(folder: string, node20: string): Promise<void> {
  writeFileSync(join(folder, "worker.cjs"), IN_A_WORKER);
  for (const flags of [[], ["--no-experimental-require-module"]]) {
    const { output } = await run([node20, ...flags, "worker.cjs"], { cwd: folder, env: { FORCE_COLOR: "0" } });
    assert.equal(output, "true\n3\n3\n3\n");
  }
}

const POOL = /^built a\nbuilt b\nsmall: passed\nother: passed\nhog: out of memory\nthe pool peaked at \d+ MiB of 256$/;
const SANDBOX = `id -un; hostname; echo $$; ls /sys/class/net; ls /root; unshare -U true; sleep 100`;
const CONFINED =
  /^nobody\nsandbox\n2\nlo\n.*root.*No such file.*\n.*not permitted\n(.*\n)?ended by SIGKILL after [\d.]+ s of CPU, with at most \d+ MiB$/;

export async function checkExamples(folder: string, node: string, layout: "v2" | "v1" | "systemd"): Promise<void> {
  const asUser = "setpriv --reuid 1000 --regid 1000 --clear-groups";
  const pool = `node pool.mjs "small=echo built a" "other=sleep 1; echo built b" "hog=sleep 2; exec tail /dev/zero"`;
  const watched = layout === "v1" ? "/sys/fs/cgroup/memory/ci.slice" : "/sys/fs/cgroup/ci.slice";
  const cases: Record<string, [command: string, expected: RegExp]> = {
    pool: [pool, POOL],
    sandbox: [`node sandbox.mjs sh -c '${SANDBOX}'`, CONFINED],
    monitor: [
      `mkdir ${watched}/db; echo 67108864 >${watched}/db/memory.${layout === "v1" ? "limit_in_bytes" : "max"}; ${asUser} node monitor.mjs /ci.slice`,
      /^\/ci.slice\/db +[\d.]+% CPU +0 MiB of 64 MiB$/m,
    ],
    ...(layout === "systemd" && { "pool without root": [`${START_USER_MANAGER}; ${asUser} ${pool}`, POOL] }),
  };
  const commands = Object.values(cases).map(([command]) => `echo ==; (${command}) 2>&1`);
  const script = [`PATH=${dirname(node)}:$PATH`, ...commands].join("\n");
  const outputs = (await scriptOutput(layout, script, [folder, dirname(node)])).split(/^==$/m).slice(1);
  for (const [index, [name, [, expected]]] of Object.entries(cases).entries())
    assert.match(outputs[index]?.trim() ?? "", expected, `${name} printed:\n${outputs[index]}`);
}
