// full: systemd
// engines
// nginx
// cpus: 2
// timeout: 1500
import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, test } from "node:test";
import { type Engine, mountDisk, run, scratchDisk, sh, startDocker, waitFor } from "@cgwarden/vm/guest";
import { Client, idle, killKeeper, shellJob, taskCgroups } from "../service/agent-support.ts";
import { makeNginxImage } from "./nginx-image.ts";
import { AGENT_FOLDER, addProgram, home, installAgent, Page } from "./page.ts";

// The runbooks act on the site that the first hour sets up.
const DATA = "/var/lib/cgwarden";
const client = new Client(DATA);
const firstHour = new Page("first-hour.md");
let engine: Engine;

const containers = async () => (await engine.call("GET", "/containers/json")).map(({ Id }) => Id).sort();
const agentPid = () => sh("systemctl show --property MainPID --value cgwarden");
const statusWith = async (password) =>
  (await fetch("http://127.0.0.1:8080/admin/", { headers: { authorization: `Basic ${btoa(`admin:${password}`)}` } }))
    .status;
const until = (condition) => waitFor(condition, { timeoutMs: 180_000, intervalMs: 1000 });

async function siteServes(): Promise<void> {
  await until(async () => (await client.call("service/site")).length === 3 && (await containers()).length === 4);
  await until(async () => (await statusWith("swordfish")) === 200);
}

before(async () => {
  engine = await startDocker();
  await engine.makeImage("busybox:1.37");
  await makeNginxImage(engine, "nginx:1.28");
  mkdirSync(DATA, { recursive: true });
  await mountDisk(scratchDisk, DATA);
  await installAgent();
});

test("the first hour gives a site behind a proxy, with a check, a secret and a volume", async () => {
  await firstHour.follow("Start the agent");
  await firstHour.follow("Store a secret");
  assert.match(await firstHour.follow("Run the site"), /success/);
  await firstHour.follow("Put a proxy in front");
  assert.equal(await statusWith("wrong"), 401);
  const first = await containers();
  assert.equal((await firstHour.follow("Change things")).match(/max_fails/g)?.length, 3);
  await siteServes();
  assert.equal(await statusWith("opensesame"), 401);
  const now = await containers();
  assert.equal(first.filter((id) => now.includes(id)).length, 3, "a container was replaced");
  assert.match(await firstHour.follow("Look around"), /response:200[\s\S]*index\.html[\s\S]*nginx/);
});

test("a stuck release is explained and undone", async () => {
  const page = new Page("runbooks/stuck-job.md");
  const text = readFileSync(join(home, "site.nomad.hcl"), "utf8").replace("jobs/site", "jobs/site/web");
  await sh("cgwarden job run --detach --preserve-counts -", { input: text });
  const isStuck = (allocation) => JSON.stringify(allocation.TaskStates ?? {}).includes("Missing");
  const { ID } = await until(async () => (await client.call("job/site/allocations")).find(isStuck));
  await page.follow("Ask why", { env: { ALLOC: ID } });
  assert.equal(await statusWith("swordfish"), 200);
  await page.follow("Go back");
  await siteServes();
  await page.follow("Restart or replace");
  await siteServes();
  page.assertFinished();
});

test("a full disk is traced to its job and freed, under the running site", async () => {
  const page = new Page("runbooks/full-disk.md");
  const [running, pid] = [await containers(), await agentPid()];
  await client.submit(shellJob("hog", idle("hog"), { driver: "exec" }));
  const { ID } = await client.waitForStatus("hog", "running");
  const local = `${DATA}/alloc/${ID}/t/local`;
  const filled = await run(["sh", "-c", `fallocate -l 2G ${local}/a; cat /dev/zero >${local}/b`]);
  assert.match(filled.output, /write error: No space left/);
  assert.match(await page.follow("Find what fills it"), new RegExp(`100%[^]*M\\s+\\S+/${ID}\\n`));
  assert.match(await page.follow("Make room"), / \d% /);
  assert.deepEqual([existsSync(local), await containers(), await agentPid()], [false, running, pid]);
  await sh("cgwarden var put after/all a=b");
  page.assertFinished();
});

test("an upgrade, and the way back, disturb no container", async () => {
  const page = new Page("runbooks/upgrade.md");
  // The package itself is the business of `pnpm test:install`. Here only its script runs.
  addProgram("apt", `test -f "$2" && exec sh ${AGENT_FOLDER}/debian/postinst configure`);
  writeFileSync(join(home, "cgwarden_1_amd64.deb"), "");
  const running = await containers();
  for (const section of ["Keep a way back", "Install", "Going back"]) {
    const pid = await agentPid();
    await page.follow(section);
    assert.notEqual(await agentPid(), pid);
    await siteServes();
    assert.deepEqual(await containers(), running);
  }
  page.assertFinished();
});

test("a backup undoes a change, and brings the site up on an empty machine", async () => {
  const page = new Page("runbooks/backup.md");
  await page.follow("Back up");
  await sh("cgwarden job stop --purge proxy");
  await page.follow("Go back to a snapshot");
  await siteServes();

  await sh("cgwarden node drain --self --enable --force; systemctl disable --now cgwarden");
  await killKeeper();
  await sh(`awk '$2 ~ "^${DATA}/" { print $2 }' /proc/mounts | xargs -r umount; umount -l ${DATA}`);
  await sh(`rm -r ${DATA} /srv/site /etc/cgwarden.d/*`);
  assert.deepEqual(await containers(), []);
  await page.follow("Restore on a new machine");
  await siteServes();
  page.assertFinished();
});

test("cleaning up leaves only the volume's files", async () => {
  await firstHour.follow("Clean up");
  assert.deepEqual([await containers(), await taskCgroups(), existsSync("/srv/site/index.html")], [[], [], true]);
  firstHour.assertFinished();
});
