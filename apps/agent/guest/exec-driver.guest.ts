// ci: v2 v1
// The exec driver as a job file sees it, through the built CLI.
import assert from "node:assert/strict";
import { existsSync, readFileSync, readlinkSync } from "node:fs";
import { before, test } from "node:test";
import { cli, type Finished, run, sh, tempDir } from "@cgwarden/vm/guest";
import { jobOf, NO_RETRIES, runCommand, shellTask } from "./run-jobs.ts";

const DEFAULT_CAPABILITIES = "00000000a80405fb";
const capabilities = "grep -E 'CapEff|CapBnd' /proc/self/status | cut -f2 | xargs echo caps";

function task(name: string, script: string, { config = "", rest = "" } = {}): string {
  const args = JSON.stringify(["sh", "-c", `exec 2>&1; ${script}; true`]);
  return `task "${name}" {
    driver = "exec"
    ${rest}
    config {
      command = "busybox"
      args = ${args}
      ${config}
    }
  }`;
}

function runJob(...tasks: string[]): Promise<Finished> {
  const folder = tempDir({ "job.hcl": `job "j" {\ntype = "batch"\ngroup "g" {\n${tasks.join("\n")}\n}\n}\n` });
  return run([cli, "run", `${folder}/job.hcl`]);
}

let result: Finished;
const mountsBefore = readFileSync("/proc/self/mountinfo", "utf8");
const said = (name: string, text: string): void => assert.match(result.output, new RegExp(`${name}\\W+${text}`));

before(async () => {
  const secret = [
    'template {\ndata = "{{ `HUSH` | toLower }}"\ndestination = "secrets/key"\nperms = "400"\n}',
    'template {\ndata = "{{ env `NOMAD_SECRETS_DIR` }} {{ file `secrets/key` }}"\ndestination = "local/a/b"\nuid = 7\ngid = 8\n}',
  ].join("\n");
  const plain = [
    "echo pid $$ user $(id -un)",
    capabilities,
    "grep NoNewPrivs /proc/self/status",
    "touch /usr/x /etc/x",
    "touch /alloc/x /local/x /tmp/x /secrets/x && echo writable",
    "echo secret $(cat /secrets/key) on $(stat -fc %T /secrets)",
    "echo templates $(stat -c '%U %a' /secrets/key) $(stat -c '%u:%g %a' /local/a/b) $(cat /local/a/b)",
    "head -c1 /dev/zero >/dev/null && : </dev/ptmx && echo devices",
    "mknod -m 666 /local/kmsg c 1 11; head -c1 /local/kmsg",
    "[ -e /root ] || echo no host",
  ];
  const shared = "echo ns $(readlink /proc/self/ns/pid) $(readlink /proc/self/ns/ipc)";
  result = await runJob(
    task("plain", plain.join("; "), { rest: secret }),
    task("narrow", capabilities, {
      config: 'cap_drop = ["all"]\ncap_add = ["net_bind_service"]',
      rest: 'user = "root"',
    }),
    task("shared", shared, { config: 'pid_mode = "host"\nipc_mode = "host"' }),
  );
});

test("templates reach the task, with their owners and modes", () => {
  said("plain", "templates nobody 400 7:8 644 /secrets hush");
});

test("the job completes and leaves no mount behind", () => {
  assert.equal(result.code, 0, result.output);
  assert.equal(readFileSync("/proc/self/mountinfo", "utf8"), mountsBefore);
});

test("a task is process 1 and nobody, with Nomad's capabilities and no way to more", () => {
  said("plain", "pid 1 user nobody");
  said("plain", `caps ${DEFAULT_CAPABILITIES} ${DEFAULT_CAPABILITIES}`);
  said("plain", "NoNewPrivs:.*1");
});

test("the host's folders are read-only or absent, and the task's are writable", () => {
  said("plain", "touch: /usr/x: Read-only");
  said("plain", "touch: /etc/x: Read-only");
  said("plain", "no host");
  said("plain", "writable");
  said("plain", "secret hush on tmpfs");
});

test("the default devices open, and another gives EPERM", () => {
  said("plain", "devices");
  said("plain", "head: /local/kmsg: Operation not permitted");
});

test("cap_drop and cap_add narrow even root", () => {
  said("narrow", "caps 0000000000000400 0000000000000400");
});

test("pid_mode and ipc_mode can share the host's namespaces", () => {
  const expected = ["pid", "ipc"].map((kind) => readlinkSync(`/proc/self/ns/${kind}`)).join(" ");
  assert.ok(result.output.includes(`ns ${expected}`), result.output);
});

test("templates may lie among the host's folders and in alloc, and the host's files and mounts still show", async (t) => {
  await sh(`mkdir -p /etc/mounted /run/resolvconf; mount -t tmpfs none /etc/mounted; echo below >/etc/mounted/file
    echo host >/run/resolvconf/file`);
  t.after(() => sh("umount /etc/mounted"));
  const destinations = ["etc/app.conf", "etc/shells", "usr/share/app/x", "alloc/x", "run/app/x"];
  const rest = destinations.map((path) => `template {\ndata = "${path} "\ndestination = "${path}"\n}`).join("\n");
  const script = `echo $(cat ${destinations.map((path) => `/${path}`).join(" ")} /etc/mounted/file /run/resolvconf/file)
    id -un; touch /etc/app.conf`;
  const { output } = await runJob(task("t", script, { rest }));
  assert.ok(output.includes(`[t] ${destinations.join(" ")} below host\n[t] nobody\n`), output);
  assert.match(output, /touch: \/etc\/app.conf: Read-only/);
  assert.equal(existsSync("/etc/app.conf"), false);
});

test("under umask 077 another user's task reaches its folders and can read its cgroup", async () => {
  const script =
    "touch $NOMAD_TASK_DIR/x $NOMAD_ALLOC_DIR/data/x && ls /sys/fs/cgroup/$(tail -1 /proc/self/cgroup | cut -d: -f2- | tr -d :) >/dev/null && echo reached";
  const argv = runCommand(jobOf("batch", NO_RETRIES + shellTask("t", script, { body: 'user = "nobody"' })));
  const { output } = await run(["sh", "-c", 'umask 077; exec "$@"', "sh", process.execPath, ...argv]);
  assert.match(output, /\[t] reached/);
});
