import assert from "node:assert/strict";
import { copyFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { tempDir } from "@cgwarden/vm/host";
import { scriptOutput } from "./tools.ts";

const JOB = `job "idle" {
  group "g" {
    task "t" {
      driver = "exec"
      config {
        command = "/bin/sleep"
        args    = ["98765"]
      }
    }
  }
}`;

/** The guest's dpkg knows of no package, so Node is put in place by hand. */
const script = (node: string): string => `set -e
mkdir -p /var/lib/dpkg /usr/local/bin; touch /var/lib/dpkg/status; ln -sf ${node} /usr/local/bin/node
install() { dpkg --force-depends -i cgwarden.deb >install.log 2>&1 || { cat install.log; false; }; }
agent() { systemctl show --property MainPID --value cgwarden; }
task() { pgrep -fx '/bin/sleep 98765'; }
install
systemctl is-active cgwarden || true
systemctl enable --now cgwarden 2>/dev/null
cgwarden job run --detach idle.hcl >/dev/null
until task >/dev/null; do sleep 0.5; done
first_agent=$(agent) first_task=$(task)
install
[ "$(agent)" != "$first_agent" ] && [ "$(task)" = "$first_task" ] && echo "upgraded under its task"
cgwarden job status idle | grep -q running && echo "still managed"
dpkg --purge cgwarden >/dev/null 2>&1
[ ! -e /usr/lib/cgwarden ] && ! systemctl -q is-active cgwarden && echo "removed"
[ "$(task)" = "$first_task" ] && [ -s /var/lib/cgwarden/client/cgwarden.mdb ] && echo "task and data kept"`;

export async function checkDeb(deb: string, node: string): Promise<void> {
  const cwd = tempDir({ "idle.hcl": JOB });
  copyFileSync(deb, join(cwd, "cgwarden.deb"));
  const output = await scriptOutput("systemd", script(node), [cwd, dirname(node)]);
  assert.equal(output, "inactive\nupgraded under its task\nstill managed\nremoved\ntask and data kept");
}
