// full: v2 v1 stacked hybrid comount devcgroup2 none systemd systemd-hybrid v2@6.12 hybrid@6.12
import assert from "node:assert/strict";
import { test } from "node:test";
import { cgroupVersion, cli, kernel, layout, run, start, tempDir, waitFor } from "@cgwarden/vm/guest";
import { runDoctor } from "./doctor-support.ts";

const JOB = `job "pair" {
  group "g" {
    task "pinned" {
      driver = "raw_exec"
      config {
        command      = "/bin/sh"
        args         = ["-c", "echo pinned is up; exec sleep 600"]
        device_rules = ["c 10:229 rw"]
      }
      resources { cores = 1 }
    }
    task "sharing" {
      driver = "raw_exec"
      config {
        command = "/bin/sh"
        args    = ["-c", "echo sharing is up; exec sleep 600"]
      }
    }
  }
}`;

const BROKEN = {
  "stacked@6.1": ["stacked-mounts", /cgroup2 is mounted over a hidden tmpfs/],
  "hybrid@6.12": ["missing-controller", /memory and cpuset stayed on v2.*no v1 support/],
  "none@6.1": ["no-cgroups", /no cgroup filesystem/],
};
const [id, cause] = BROKEN[`${layout}@${kernel}`] ?? [];

if (id) {
  test(`doctor names the cause: ${id}`, async () => {
    const { code, findings } = await runDoctor();
    assert.equal(code, 1);
    assert.equal(findings[0].id, id);
    assert.match(findings[0].message, cause);
  });
} else {
  test("doctor finds nothing under a running job, and finds the cgroups that a killed run leaks", async () => {
    const running = start([cli, "run", `${tempDir({ "pair.nomad.hcl": JOB })}/pair.nomad.hcl`]);
    await waitFor(() => /pinned is up/.test(running.output()) && /sharing is up/.test(running.output()), "both tasks");
    const { code, findings, notChecked, trees } = await runDoctor();
    assert.deepEqual({ code, findings, notChecked }, { code: 0, findings: [], notChecked: [] });
    assert.equal(trees[0].version, cgroupVersion);
    const pinned = trees[0].tasks.find(({ name }) => name.endsWith(".pinned"));
    assert.match(pinned.reservedCores, /^\d$/);
    assert.equal(pinned.devices.at(-1).summary, "allows the default devices and c 10:229 rw");

    await running.stop("SIGKILL");
    await run(["sh", "-c", `kill -9 ${trees[0].tasks.flatMap(({ processes }) => processes).join(" ")}`]);
    const after = await runDoctor();
    assert.equal(after.code, 1);
    assert.deepEqual(
      after.findings.map((finding) => finding.id),
      ["leaked-cgroup", "leaked-cgroup"],
    );
  });
}
