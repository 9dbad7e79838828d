// ci: v2 v1
// full: systemd hybrid v2@6.12
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { cgroupRoot, cgroupVersion, cli, layout, run, sh, start, tempDir, waitFor } from "@cgwarden/vm/guest";
import { Client, cgroupOf, coresOf, pidsOf, shellJob } from "../service/agent-support.ts";

const dataDir = tempDir();
const client = new Client(dataDir);
const underSystemd = layout === "systemd";
/** /dev/kmsg: the driver lets anyone write to it, and it is not in the default set. */
const FOREIGN_DEVICE = "c 1 11";
const PROBE =
  "head -c 4 /dev/zero | wc -c; (: <>/dev/ptmx) && echo ptmx; head -c 1 /dev/urandom >/dev/null && echo urandom";
const WATCH = `while :; do (: </dev/zero >/dev/null <>/dev/ptmx) && echo ok || echo DENIED; usleep 100000; done`;
let stopAgent: () => Promise<unknown>;

before(async () => {
  const agent = [cli, "agent", "--data-dir", dataDir];
  if (!underSystemd) {
    const running = start(agent);
    stopAgent = () => running.stop();
    return void (await running.waitForOutput(/agent ready/));
  }
  // The unit allows the foreign device, so a refusal can come only from our filter under it.
  const allowed = ["char-mem", "char-pts", "/dev/ptmx", "/dev/tty"].map((device) => `-p 'DeviceAllow=${device} rwm'`);
  await sh(`systemd-run --unit filtered -p Delegate=yes -p DevicePolicy=closed ${allowed.join(" ")} \
    sh -c 'cd ${cgroupRoot}/system.slice/filtered.service; mkdir agent; echo 0 >agent/cgroup.procs; \
    exec ${process.execPath} ${agent.join(" ")} --cgroup-parent system.slice/filtered.service/nomad.slice'`);
  stopAgent = () => sh("systemctl stop filtered");
  await waitFor(() => client.call("agent/health"));
});

after(async () => {
  await client.stopAll();
  await stopAgent();
});

/** On v2 a program that was replaced, even by its like, has a new id. */
async function filterOf(pid: number): Promise<string> {
  if (cgroupVersion === 1) return readFileSync(join(cgroupOf(pid, "devices"), "devices.list"), "utf8");
  const programs = JSON.parse(await sh(`bpftool --json cgroup show ${cgroupOf(pid)} effective`));
  const ids = programs.filter(({ attach_type }: { attach_type: string }) => /device/.test(attach_type));
  assert.equal(ids.length, underSystemd ? 2 : 1, JSON.stringify(programs));
  return JSON.stringify(ids);
}

async function checkDevices(id: string): Promise<void> {
  const script = `${PROBE}; ls -l /local/foreign; (: >/local/foreign) 2>&1; id -un; cat /proc/self/cgroup`;
  const { output } = await run([cli, "alloc", "exec", id, "/bin/busybox", "sh", "-c", script]);
  assert.match(output, /^4\nptmx\nurandom\ncrw-rw-rw- .*\n.*Operation not permitted\nnobody\n/);
  assert.match(output, new RegExp(`${id}\\.t`));
}

let second = { id: "", pid: 0, filter: "" };

test("an exec task keeps its devices, and gains none, while others start and stop", async () => {
  await client.runIdle("first", { driver: "exec" });
  await client.submit(shellJob("second", `(${WATCH}) & exec -a task-second /bin/sleep 100000`, { driver: "exec" }));
  const { ID } = await client.waitForStatus("second", "running");
  const pid = await waitFor(() => pidsOf("second")[0]);
  second = { id: ID, pid, filter: await filterOf(pid) };
  // Outside the task, the node opens: so neither its mode nor its mount is what refuses it.
  await sh(`cd ${dataDir}/alloc/${ID}/t/local; mknod -m 0666 foreign ${FOREIGN_DEVICE}; : >foreign`);

  await client.runIdle("third", { driver: "exec" });
  await client.stop("first");
  await client.waitForStatus("first", "complete");
  await checkDevices(ID);
  assert.equal(await filterOf(pid), second.filter);
});

test("it keeps them at every moment while cores are reserved and released", async () => {
  const all = coresOf(second.pid);
  for (const Cores of [1, 2]) {
    await client.runIdle(`pinned${Cores}`, { driver: "exec", resources: { Cores } });
    assert.notEqual(coresOf(second.pid), all);
    if (underSystemd) await sh("systemctl daemon-reload");
    if (Cores === 2) await checkDevices(second.id);
    await client.stop(`pinned${Cores}`);
    await client.waitForStatus(`pinned${Cores}`, "complete");
    await waitFor(() => coresOf(second.pid) === all);
  }
  // A reload may replace the program of systemd, which is listed after ours.
  const ours = (filter: string): unknown => (underSystemd ? JSON.parse(filter)[0] : filter);
  assert.deepEqual(ours(await filterOf(second.pid)), ours(second.filter));
  const log = readFileSync(join(dataDir, "alloc", second.id, "alloc/logs/t.stdout.0"), "utf8");
  assert.deepEqual(new Set(log.trim().split("\n")), new Set(["ok"]));
});
