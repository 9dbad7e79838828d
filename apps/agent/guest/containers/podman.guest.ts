// full: v2 v1 systemd
// engines
// kernel-args: apparmor=0
// timeout: 1500
import assert from "node:assert/strict";
import { readFileSync, readlinkSync } from "node:fs";
import { after, test } from "node:test";
import { cgroupVersion, layout, startPodman, tempDir, waitFor } from "@cgwarden/vm/guest";
import { cgroupOf, logLines, memoryLimitFile } from "../service/agent-support.ts";
import { checkSideBySide } from "./side-by-side.ts";
import { ContainerAgent, containerJob, IDLE, IMAGE } from "./support.ts";

const engine = await startPodman();
await engine.makeImage(IMAGE);
const agent = new ContainerAgent(engine, "podman");
await agent.start({ client: 'network_interface = "lo"', more: 'plugin "nomad-driver-podman" {}' });
after(() => agent.kill("SIGTERM"));

test("Podman's containers and exec tasks keep their devices and stay off reserved cores", () => checkSideBySide(agent));

test("each key of the podman driver has its effect", async () => {
  const seen = {
    hostname: "named",
    pwd: "/tmp",
    "echo $FROM_ENTRYPOINT": "yes",
    "cat /data/note": "from the host",
    "grep -c ' /scratch tmpfs .*size=1024k' /proc/mounts": "1",
    "grep ' /dev/shm ' /proc/mounts | grep -o 'size=[0-9]*k'": "size=8192k",
    "touch /file 2>&1 | grep -c Read-only": "1",
    "head -c 3 /dev/nothing | wc -c": "3",
    "ulimit -n; ulimit -Hn": "100\n200",
    "cat /proc/sys/net/core/somaxconn": "777",
    "cat /proc/self/oom_score_adj": "123",
    "grep -c '10.1.2.3.*db' /etc/hosts": "1",
    "grep NoNewPrivs /proc/self/status | cut -f2": "1",
    "grep CapEff /proc/self/status | cut -f2": "0000000000001400",
    "cat /proc/1/comm": "podman-init",
    "cat /sys/class/net/eth0/address": "02:00:00:00:00:42",
    "ip -o -4 addr show eth0 | grep -o '10.88.0.[0-9]*/'": "10.88.0.42/",
    [`cat /sys/fs/cgroup/${cgroupVersion === 2 ? "" : "pids/"}pids.max`]: "50",
  };
  const config = {
    ...{
      image: `docker://${IMAGE}`,
      hostname: "named",
      working_dir: "/tmp",
      entrypoint: ["env", "FROM_ENTRYPOINT=yes"],
    },
    ...{ volumes: [`${tempDir({ note: "from the host\n" })}:/data:ro`], tmpfs: ["/scratch:size=1m"], shm_size: "8m" },
    ...{ readonly_rootfs: true, devices: ["/dev/zero:/dev/nothing:r"], ulimit: [{ nofile: "100:200", nproc: "99" }] },
    ...{ sysctl: [{ "net.core.somaxconn": "777" }], oom_score_adj: 123, extra_hosts: ["db:10.1.2.3"], pids_limit: 50 },
    ...{
      security_opt: ["no-new-privileges"],
      cap_drop: ["all"],
      cap_add: ["NET_ADMIN", "net_bind_service"],
      init: true,
    },
    ...{ network_mode: "podman", static_mac: "02:00:00:00:00:42", ipv4_address: "10.88.0.42", ports: ["http"] },
    ...{
      labels: [{ team: "a" }],
      memory_reservation: "16m",
      memory_swap: "100m",
      socket: "default",
    },
    ...{ logging: [{ driver: "nomad" }], apparmor_profile: "unconfined", selinux_opts: ["disable"], userns: "host" },
  };
  const group = { Networks: [{ ReservedPorts: [{ Label: "http", Value: 8098, To: 80 }] }] };
  const script = `${Object.keys(seen).join("; ")}; echo end; exec httpd -f -h /data`;
  await agent.runContainer("keys", script, { config, group, resources: { MemoryMB: 64 } });
  const allocation = await agent.allocation("keys");
  await waitFor(() => logLines(agent.dataDir, allocation).at(-1) === "end");
  assert.deepEqual(logLines(agent.dataDir, allocation), [...Object.values(seen).join("\n").split("\n"), "end"]);
  assert.equal(await waitFor(async () => (await fetch("http://127.0.0.1:8098/note")).text()), "from the host\n");
  const { Config, HostConfig } = await agent.inspect("keys");
  const { MemoryReservation, MemorySwap, SecurityOpt } = HostConfig;
  assert.deepEqual([Config.Labels.team, MemoryReservation / 2 ** 20, MemorySwap / 2 ** 20], ["a", 16, 100]);
  assert.deepEqual(SecurityOpt.toSorted(), ["apparmor=unconfined", "label=disable", "no-new-privileges"]);
  await agent.assertNothingLeft();
});

test("its limits change with no restart, a sibling joins its network, and an OOM kill is reported", async () => {
  const job = (MemoryMB) => {
    const options = { driver: "podman", resources: { MemoryMB }, group: { Update: { MinHealthyTime: 1e6 } } };
    const made = containerJob("web", IDLE, options);
    const [task] = made.TaskGroups[0].Tasks;
    const Config = { ...task.Config, network_mode: "task:t", ipc_mode: "host", privileged: true };
    made.TaskGroups[0].Tasks.push({ ...task, Name: "beside", Config, Lifecycle: { Hook: "poststart", Sidecar: true } });
    return made;
  };
  await agent.submit(job(64));
  const { ID } = await agent.waitForStatus("web", "running");
  const { Pid } = (await agent.inspect("web")).State;
  const beside = await waitFor(async () => (await engine.call("GET", `/containers/beside-${ID}/json`)).State.Pid);
  assert.equal(readlinkSync(`/proc/${beside}/ns/net`), readlinkSync(`/proc/${Pid}/ns/net`));
  // Podman 4.3 describes every container's IPC mode as shareable.
  const hasHostIpc = (pid) => readlinkSync(`/proc/${pid}/ns/ipc`) === readlinkSync("/proc/self/ns/ipc");
  assert.deepEqual([hasHostIpc(beside), hasHostIpc(Pid)], [true, false]);
  assert.match(readFileSync(`/proc/${beside}/status`, "utf8"), /CapEff:\s000001ffffffffff/);
  assert.equal(cgroupOf(Pid).includes(ID), layout !== "systemd");
  await agent.submit(job(96));
  await waitFor(() => Number(readFileSync(memoryLimitFile(Pid), "utf8")) === 96 * 2 ** 20);
  await agent.submit(
    containerJob("hog", "sleep 2; exec tail /dev/zero", {
      driver: "podman",
      type: "batch",
      resources: { MemoryMB: 64 },
    }),
  );
  await agent.waitForEvent("hog", /Exit Code: 137, OOM Killed/);
  await agent.assertNothingLeft();
});
