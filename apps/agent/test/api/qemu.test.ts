import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { loadAgentConfig } from "../../src/config/load.ts";
import { eventually, shellJob, startTestAgent } from "./harness.ts";

/** Its emulators print their arguments. */
function start(settings = "") {
  const folder = mkdtempSync(join(tmpdir(), "qemu-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const script = '#!/bin/sh\n[ "$1" = --version ] && echo "QEMU emulator version 7.2.1 (x)" || echo "$@"';
  for (const name of ["x86_64", "arm"]) writeFileSync(join(folder, `qemu-system-${name}`), script, { mode: 0o755 });
  writeFileSync(join(folder, "a.hcl"), `plugin "qemu" {\n${settings && `config {\n${settings}\n}`}\n}`);
  return startTestAgent({ config: { qemu: { ...loadAgentConfig([folder]).config.qemu, searchPath: folder } } });
}

function jobWith(Config, MemoryMB = 128) {
  const Job = shellJob("j", "", { Type: "batch" });
  Job.TaskGroups[0].Networks = [{ ReservedPorts: [{ Label: "ssh", Value: 2222 }] }];
  Object.assign(Job.TaskGroups[0].Tasks[0], { Driver: "qemu", Config, Resources: { MemoryMB }, Env: { F: "-drive" } });
  return { Job };
}

async function run({ json }, config) {
  await json("PUT jobs", jobWith(config));
  return eventually(async () => {
    const [allocation] = await json("GET job/j/allocations");
    expect(allocation.ClientStatus).toMatch(/complete|failed/);
    return allocation;
  });
}

test("the keys become QEMU's arguments, and a comma in a path starts no option", async () => {
  const agent = await start();
  expect(agent.context.node.Attributes).toMatchObject({
    "driver.qemu.version": "7.2.1",
    "driver.qemu.emulators": "arm,x86_64",
  });
  const { ID } = await run(agent, { image_path: "local/a,b", args: ["${NOMAD_JOB_ID}"], port_map: [{ ssh: 22 }] });
  expect(readFileSync(join(agent.context.config.dataDir, "alloc", ID, "alloc/logs/main.stdout.0"), "utf8")).toBe(
    "-machine type=pc,accel=tcg -name a,,b -m 128M -drive file=local/a,,b,if=ide,id=image0 -nographic j " +
      "-netdev user,id=user.0,hostfwd=udp::2222-:22,hostfwd=tcp::2222-:22 -device virtio-net,netdev=user.0\n",
  );
});

test.each([
  [{ image_path: "../../other/disk" }, /outside the allocation's folder/],
  [{ image_path: "/srv/images-too/disk" }, /image_paths/],
  [{ image_path: "file:/srv/disk" }, /must be a file's path/],
  [{ image_path: "/srv/images/disk", emulator: "arm" }, /not in emulators_allowlist/],
  [{ image_path: "disk", args: ["${F}"] }, /"-drive" is not in the qemu plugin's args_allowlist/],
  [{ image_path: "disk", port_map: [{ web: 80 }] }, /port_map names "web"/],
])("%j fails its start", async (config, reason) => {
  const agent = await start('image_paths = ["/srv/images"]\nemulators_allowlist = ["x86_64"]\nargs_allowlist = ["-S"]');
  const { TaskStates } = await run(agent, config);
  expect(TaskStates.main.Events.map(({ DisplayMessage }) => DisplayMessage).join()).toMatch(reason);
});

test("a wrong job is refused, and so is any without the plugin's block", async () => {
  const { json } = await start();
  await expect(json("PUT jobs", jobWith({}))).rejects.toThrow(/image_path is required/);
  await expect(json("PUT jobs", jobWith({ image_path: "a", drive_interface: "usb" }))).rejects.toThrow(/one of ide/);
  await expect(json("PUT jobs", jobWith({ image_path: "a" }, 64))).rejects.toThrow(/at least 128/);
  const plain = await startTestAgent();
  await expect(plain.json("PUT jobs", jobWith({ image_path: "a" }))).rejects.toThrow(/needs a plugin "qemu" block/);
});
