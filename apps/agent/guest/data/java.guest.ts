// full: v2
// java
// fresh
// timeout: 600
import assert from "node:assert/strict";
import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { sh, tempDir, waitFor } from "@cgwarden/vm/guest";
import { Agent, cgroupOf, shellJob } from "../service/agent-support.ts";

// A JRE has no compiler, so the programs are its own.
const KEYTOOL = "sun.security.tools.keytool.Main";
const jre = process.env.CGWARDEN_JRE_DIR;
const home = `${jre}/usr/lib/jvm/java-17-openjdk-amd64`;
const [links, apps] = [tempDir(), tempDir()];
await sh(`cp -r ${jre}/etc/java-17-openjdk /etc/; ln -s ${home}/bin/java ${links}/java
  cd ${apps}; mkdir META-INF; echo "Main-Class: ${KEYTOOL}" >META-INF/MANIFEST.MF; zip -qr app.jar META-INF`);
chmodSync(apps, 0o755);
process.env.PATH = `${links}:${process.env.PATH}`;

const agent = new Agent();
const settings = { client: `host_volume "apps" { path = "${apps}" }` };
await agent.start(settings);
after(() => agent.finish());

function javaJob(id, Config, type = "batch") {
  const job = shellJob(id, "", { driver: "java", type, resources: { MemoryMB: 256 } });
  const [group] = job.TaskGroups;
  group.Volumes = { apps: { Name: "apps", Type: "host", Source: "apps", ReadOnly: true } };
  group.Constraints = [{ LTarget: "${attr.driver.java.version}", Operand: "version", RTarget: ">= 17" }];
  Object.assign(group.Tasks[0], { Config, VolumeMounts: [{ Volume: "apps", Destination: "/apps" }] });
  return job;
}

const logOf = ({ ID }, stream) => readFileSync(join(agent.dataDir, "alloc", ID, `alloc/logs/t.${stream}.0`), "utf8");
const attributes = async () => (await agent.call(`node/${(await agent.call("nodes"))[0].ID}`)).Attributes;

test("a jar runs as nobody, with its options, on a JRE that lies outside the usual folders", async () => {
  const jvm_options = ["-Xmx64m", "-XshowSettings:properties", "-Dtask=${NOMAD_TASK_NAME}"];
  await agent.submit(javaJob("jar", { jar_path: "/apps/app.jar", jvm_options, args: ["-help"], work_dir: "/local" }));
  const log = logOf(await agent.waitForStatus("jar", "complete"), "stderr");
  for (const text of ["task = t", "user.name = nobody", "user.dir = /local", `java.home = ${home}`, "-genkeypair"])
    assert.ok(log.includes(text), `${text}\n${log}`);
});

test("a class runs in its cgroup and outlives the agent, whose successor knows the version at once", async () => {
  const jvm_options = ["-Xmx64m", "-agentlib:jdwp=transport=dt_socket,server=y,suspend=y,address=127.0.0.1:0"];
  await agent.submit(
    javaJob("class", { class: KEYTOOL, class_path: "/apps", jvm_options, pid_mode: "host" }, "service"),
  );
  const allocation = await agent.waitForStatus("class", "running");
  await waitFor(() => /Listening/.test(logOf(allocation, "stdout")));
  const findPid = async () => Number(await sh("pgrep -f 'jdw[p].* -cp /apps sun'"));
  const pid = await findPid();
  assert.match(cgroupOf(pid), new RegExp(allocation.ID));
  await agent.kill();
  await agent.start(settings);
  const found = await attributes();
  assert.equal(found["driver.java"], "1");
  assert.match(found["driver.java.version"], /^17\.[\d.]+$/);
  assert.match(found["driver.java.runtime"], /^OpenJDK Runtime Environment/);
  assert.match(found["driver.java.vm"], /^OpenJDK 64-Bit Server VM/);
  assert.equal(await findPid(), pid);
  await agent.stop("class");
  await agent.waitForStatus("class", "complete");
});
