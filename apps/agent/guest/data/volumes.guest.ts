// full: v2
// engines
// timeout: 900
import assert from "node:assert/strict";
import { once } from "node:events";
import { chmodSync, existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { after, test } from "node:test";
import { cli, run, sh, startDocker, tempDir, waitFor } from "@cgwarden/vm/guest";
import { ContainerAgent, containerJob, IDLE, IMAGE } from "../containers/support.ts";
import { configText, logLines, shellJob } from "../service/agent-support.ts";

const NOBODY = 65534;
const [data, inner, fixed] = [tempDir(), tempDir({ note: "inner\n" }), tempDir({ note: "fixed\n" })];
for (const folder of [data, inner, fixed]) chmodSync(folder, 0o777);
await sh(`mkdir -m 777 ${fixed}/below && mount -t tmpfs -o mode=777 none ${fixed}/below`);
const client = `host_volume "data" { path = "${data}" }
  host_volume "inner" { path = "${inner}" }
  host_volume "fixed" { path = "${fixed}", read_only = true }`;

const engine = await startDocker();
await engine.makeImage(IMAGE);
const agent = new ContainerAgent(engine);
chmodSync(agent.dataDir, 0o711);
await agent.start({ client });
after(() => agent.finish());
after(() => sh(`umount -Rl ${inner}; umount -l ${fixed}/below; true`));

const read = (...path) => readFileSync(join(...path), "utf8");
const folderOf = ({ ID }) => join(agent.dataDir, "alloc", ID);

function jobOf(driver, id, script, fields, type = "batch") {
  const job = driver === "docker" ? containerJob(id, script, { type }) : shellJob(id, script, { driver, type });
  const volume = (Source, ReadOnly = false) => ({ Name: Source, Type: "host", Source, ReadOnly });
  job.TaskGroups[0].Volumes = { data: volume("data"), inner: volume("inner"), fixed: volume("fixed", true) };
  if (type === "service") job.TaskGroups[0].Update = { MaxParallel: 0 };
  Object.assign(job.TaskGroups[0].Tasks[0], fields);
  return job;
}

async function outputOf(job) {
  await agent.submit(job);
  return logLines(agent.dataDir, await agent.waitForStatus(job.ID, "complete"));
}

for (const driver of ["exec", "docker"]) {
  test(`${driver}: data on a host volume outlives an update, a purge and collection`, async () => {
    const VolumeMounts = ["/var/lib/db", "${NOMAD_TASK_DIR}/db", "/alloc/data/db"].map((Destination) => ({
      Volume: "data",
      Destination,
    }));
    for (const [word, path, all] of [
      ["one", "/var/lib/db", "one\n"],
      ["two", "/local/db", "one\ntwo\n"],
    ]) {
      await agent.submit(
        jobOf(driver, driver, `echo ${word} >>${path}/${driver}; ${IDLE}`, { VolumeMounts }, "service"),
      );
      await waitFor(() => read(data, driver) === all);
    }
    const folders = (await agent.call(`job/${driver}/allocations`)).map(folderOf);
    assert.equal(folders.length, 2);
    await agent.call(`job/${driver}?purge=true`, "DELETE");
    await waitFor(async () => {
      await agent.call("system/gc", "PUT");
      return !folders.some((folder) => existsSync(folder));
    });
    assert.equal(read(data, driver), "one\ntwo\n");
  });

  test(`${driver}: read-only holds, and one volume may lie in another`, async () => {
    const VolumeMounts = [
      { Volume: "fixed", Destination: "/etc/fixed" },
      { Volume: "inner", Destination: "/data/in/ner", ReadOnly: true },
      { Volume: "data", Destination: "/data" },
    ];
    // Docker before 25 leaves the mounts below a read-only volume writable.
    const paths = ["/etc/fixed", "/data/in/ner", ...(driver === "exec" ? ["/etc/fixed/below"] : [])];
    const script = `cat /etc/fixed/note /data/in/ner/note; for d in ${paths.join(" ")}; do touch $d/new 2>&1; done; true`;
    const [first, second, ...refusals] = await outputOf(jobOf(driver, `ro-${driver}`, script, { VolumeMounts }));
    assert.deepEqual([first, second], ["fixed", "inner"]);
    assert.equal(refusals.filter((line) => /Read-only file system/.test(line)).length, paths.length, `${refusals}`);
  });
}

test("a later mount of the host reaches a container with host-to-task", async () => {
  await sh(`mount --bind ${inner} ${inner} && mount --make-shared ${inner} && mkdir ${inner}/late`);
  const VolumeMounts = [{ Volume: "inner", Destination: "/v", PropagationMode: "host-to-task", SELinuxLabel: "z" }];
  await agent.submit(jobOf("docker", "late", "until cat /v/late/note; do sleep 1; done", { VolumeMounts }));
  await agent.waitForStatus("late", "running");
  await sh(`mount --bind ${fixed} ${inner}/late`);
  assert.deepEqual(logLines(agent.dataDir, await agent.waitForStatus("late", "complete")), ["fixed"]);
});

test("collection never follows a mount, though it is of the same filesystem", async () => {
  const kept = tempDir({ precious: "kept" });
  await outputOf(jobOf("raw_exec", "binder", `mkdir "local/a b" && mount --bind ${kept} "local/a b"`));
  const folder = folderOf(await agent.allocation("binder"));
  assert.equal(statSync(kept).dev, statSync(folder).dev);
  await agent.call("job/binder?purge=true", "DELETE");
  await agent.call("system/gc", "PUT");
  await agent.process.waitForOutput(/something is mounted on .*local\/a b/);
  assert.equal(read(kept, "precious"), "kept");
  await sh(`umount "${folder}/t/local/a b"`);
  await agent.call("system/gc", "PUT");
  assert.deepEqual([existsSync(folder), readdirSync(kept)], [false, ["precious"]]);
});

test("an artifact is fetched by nobody, and belongs to root unless chown gives it to the task", async (context) => {
  const source = tempDir({ tool: "#!/bin/sh\necho ran\n" });
  await sh(`cd ${source}; mkdir bin; chmod 4755 tool; mv tool bin; tar czf a.tgz bin`);
  const fetchers = [];
  const server = createServer(async (_request, response) => {
    const pid = (await sh("grep -l 'fetch-artifac[t]' /proc/[0-9]*/cmdline || true")).split("/")[2];
    fetchers.push(
      read(`/proc/${pid}/status`)
        .match(/^(Uid|Groups|CapPrm):.*/gm)
        .join(" ")
        .replace(/\s+/g, " "),
    );
    response.end(readFileSync(join(source, "a.tgz")));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  context.after(() => server.close());
  const GetterSource = `http://127.0.0.1:${server.address().port}/a.tgz`;
  const Artifacts = [
    { GetterSource, RelativeDest: "local/mine", Chown: true },
    { GetterSource, RelativeDest: "local/roots" },
    { GetterSource, RelativeDest: "${NOMAD_SECRETS_DIR}", Chown: true },
  ];
  const script = `/local/mine/bin/tool; stat -c "%u %a" /local/mine /local/mine/bin/tool /local/roots/bin/tool /secrets/bin/tool`;
  const lines = await outputOf(jobOf("exec", "fetcher", script, { Artifacts }));
  assert.deepEqual(lines, ["ran", `${NOBODY} 755`, `${NOBODY} 755`, "0 755", `${NOBODY} 755`]);
  assert.deepEqual(fetchers, Array(3).fill(`Uid: ${`${NOBODY} `.repeat(4)}Groups: CapPrm: 0000000000000000`));
});

test("run takes its volumes from --config", async () => {
  const Job = jobOf("exec", "once", "cat /v/note", { VolumeMounts: [{ Volume: "fixed", Destination: "/v" }] });
  const files = tempDir({ "job.json": JSON.stringify({ Job }), "agent.hcl": configText({ client }) });
  const argv = [cli, "run", "--cgroup-parent=once", `--config=${files}/agent.hcl`, `${files}/job.json`];
  const { code, output } = await run(argv);
  assert.equal(code, 0, output);
  assert.match(output, /fixed\n/);
  assert.match(output, /run takes only the client's host_volume/);
});
