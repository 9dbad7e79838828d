// nomad: 1.11.3
// timeout: 600
// Real servers, with one node of ours and one real Nomad client.
import assert from "node:assert/strict";
import { chmodSync, chownSync, copyFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { freePorts, nomadOfflineConfig, start, tempDir, waitFor } from "@cgwarden/vm/host";
import { ClientNode, jobFile } from "../cluster/client-node.ts";
import { Servers } from "../cluster/servers.ts";
import { ARCHIVES, COMPRESSED, describeTree, LOGIN, serveSources } from "./sources.ts";

const NOBODY = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : {};
const servers = new Servers("1.11.3");
const sources = await serveSources();
const { url } = sources;
const config = `client {\nhost_volume "db[0]" { path = "${tempDir()}" }\nhost_volume "fixed" { path = "/usr", read_only = true }\n}`;
const ours = new ClientNode(servers, "ours", { config });
let home: string;
let theirs: ReturnType<typeof start>;

before(async () => {
  await servers.start();
  chmodSync(ours.folder, 0o711);
  await ours.join();
  const [port] = await freePorts(1);
  home = tempDir({
    "client.hcl": `name = "theirs"\nports { http = ${port} }\nclient {\nenabled = true\nservers = ["${servers.all[0]?.rpc}"]\n}`,
  });
  if (NOBODY.uid) chownSync(home, NOBODY.uid, NOBODY.gid);
  // A copy that any user can run.
  copyFileSync(servers.program, join(home, "nomad"));
  const flags = [`-config=${nomadOfflineConfig}`, `-config=${home}/client.hcl`, `-data-dir=${home}/data`];
  theirs = start([join(home, "nomad"), "agent", ...flags], { ...NOBODY, cwd: home, env: { HOME: home, TMPDIR: home } });
  const isTheirs = ({ Name, Status }) => Name === "theirs" && Status === "ready";
  await waitFor(async () => (await servers.api("nodes")).some(isTheirs), { timeoutMs: 120_000 });
});

after(async () => {
  await Promise.all([theirs?.stop("SIGINT"), ours.destroy()]);
  await servers.stop();
  sources.close();
});

const artifact = (source, destination, more = "") =>
  `artifact {\nsource = "${source}"\ndestination = "local/${destination}"\n${more}\n}`;

test("the same artifacts give the same tree as on Nomad's client", async () => {
  const task = [
    ...[...ARCHIVES, "tar.gz//app-*"].map((kind, index) => artifact(`${url}/a.${kind}`, index)),
    ...COMPRESSED.map((kind) => artifact(`${url}/plain.${kind}`, `single-${kind}`, 'mode = "file"')),
    artifact(
      `${url}/unnamed`,
      "forced",
      `options {\narchive = "tgz"\nchecksum = "md5:${sources.sum("unnamed", "md5")}"\n}`,
    ),
    artifact(`${url}/a.zip?archive=false&filename=kept&checksum=file:${url}/SUMS`, "whole"),
    artifact(`${url}/one.tgz`, "deep/er/one", 'mode = "file"'),
    artifact(`${url.replace("//", `//${LOGIN}@`)}/private/plain`, "${NOMAD_TASK_NAME}"),
    artifact(`git::${url}/repo.git`, "git"),
    artifact(`git::${url}/repo.git?ref=v1&depth=1`, "shallow"),
    artifact(`git::${url}/repo.git//sub?ref=side`, "sub"),
    `artifact {\nsource = "${url}/plain"\n}`,
    `artifact {\nsource = "${url}/SUMS"\nmode = "file"\n}`,
  ].join("\n");
  await servers.submit(jobFile("trees", { type: "sysbatch", script: "true", task }));
  const allocations = await servers.allocations("trees", "complete", 2);
  const [mine, other] = Object.entries({ ours: ours.folder, theirs: home }).map(([name, folder]) => {
    const { ID } = allocations.find(({ NodeName }) => NodeName === name);
    return describeTree(join(folder, "data/alloc", ID, "work/local"));
  });
  // Nomad makes a file that was only compressed writable for all, and readable for its owner alone.
  for (const kind of COMPRESSED) other[`single-${kind}`] = other[`single-${kind}`].replace(/^622/, "644");
  assert.deepEqual(mine, other);
  assert.equal(mine["shallow/sub/file"], "644 one");
});

test("the servers place by our volumes", async () => {
  const volume = (fields) => ({ type: "batch", script: "true", group: `volume "v" {\ntype = "host"\n${fields}\n}` });
  await servers.submit(jobFile("writer", volume('source = "fixed"')));
  await servers.submit(jobFile("reader", volume('source = "fixed"\nread_only = true')));
  await servers.submit(jobFile("numbered", { ...volume('source = "db"\nper_alloc = true'), count: 2 }));
  for (const job of ["reader", "numbered"])
    assert.equal((await servers.allocations(job, "complete", 1))[0].NodeName, "ours");
  for (const job of ["writer", "numbered"])
    assert.match(JSON.stringify(await servers.api(`job/${job}/evaluations`)), /missing compatible host volumes/);
  assert.deepEqual(await servers.api("job/writer/allocations"), []);
});

test("an agent that is killed ends its download, and its successor fetches only what is missing", async () => {
  const group = 'constraint {\nattribute = "${node.unique.name}"\nvalue = "ours"\n}';
  const task = [artifact(`${url}/plain?first`, "a"), artifact(`${url}/stalls`, "b")].join("\n");
  await servers.submit(jobFile("cut", { type: "batch", group, task }));
  const seen = (path) => sources.requests.filter((request) => request.url === path);
  const { socket } = await waitFor(() => seen("/stalls")[0]);
  await ours.process.stop("SIGKILL");
  await waitFor(() => socket.destroyed);
  await ours.join();
  await waitFor(() => seen("/stalls").length === 2);
  assert.equal(seen("/plain?first").length, 1);
  const [{ ID }] = await servers.api("job/cut/allocations");
  assert.ok(!existsSync(join(ours.folder, "data/alloc", ID, "work/local/b")));
});
