// full: systemd
// nomad: 1.11.3
// fresh
// cpus: 2
// timeout: 1200
import assert from "node:assert/strict";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { afterEach, before, test } from "node:test";
import { nomadOfflineConfig, nomadPath, sh, waitFor } from "@cgwarden/vm/guest";
import { Servers } from "../../test/cluster/servers.ts";
import { addProgram, installAgent, Page } from "./page.ts";

const JOB = `job "web" {
  group "g" {
    network {
      port "http" {}
    }
    service {
      name     = "web"
      provider = "nomad"
      port     = "http"
    }
    task "t" {
      driver = "raw_exec"
      config {
        command = "/bin/sleep"
        args    = ["98765"]
      }
      logs { disabled = true }
      template {
        destination = "secrets/env"
        env         = true
        data        = "WORD={{ with nomadVar \\"nomad/jobs/web\\" }}{{ .word }}{{ end }}"
      }
    }
  }
}`;
const UNIT = `[Service]
Environment=GOMAXPROCS=1
ExecStart=${nomadPath("1.11.3")} agent -config /etc/nomad.d
KillMode=process
KillSignal=SIGINT
[Install]
WantedBy=multi-user.target
`;
const until = (condition) => waitFor(condition, { timeoutMs: 240_000, intervalMs: 1000 });

/** Waits for the one task, with its secret, in a folder of that agent's. */
const runsUnder = (agent: string) =>
  until(async () => {
    const env = readFileSync(`/proc/${await sh("pgrep -fx '/bin/sleep 98765'")}/environ`, "utf8");
    return env.includes("WORD=sesame") && env.includes(`NOMAD_ALLOC_DIR=/var/lib/${agent}/`);
  });

/** Returns the node's ID. */
async function readyNode(address: string, other = ""): Promise<string> {
  const nodes = async () => (await fetch(`${address}/v1/nodes`)).json();
  return (await until(async () => (await nodes()).find(({ ID, Status }) => Status === "ready" && ID !== other))).ID;
}

async function startNomadWithJob(config: string, env = { NOMAD_ADDR: "http://127.0.0.1:4646" }): Promise<string> {
  writeFileSync("/etc/nomad.d/nomad.hcl", `data_dir = "/var/lib/nomad"\n${config}\n`);
  await sh("systemctl enable --now nomad");
  const node = await readyNode(env.NOMAD_ADDR);
  await until(() => sh("nomad var put -force nomad/jobs/web word=sesame", { env }));
  await sh("nomad job run -detach -", { env, input: JOB });
  await runsUnder("nomad");
  return node;
}

before(async () => {
  mkdirSync("/etc/nomad.d");
  cpSync(nomadOfflineConfig, "/etc/nomad.d/offline.hcl");
  writeFileSync("/etc/systemd/system/nomad.service", UNIT);
  addProgram("nomad", `GOMAXPROCS=1 exec ${nomadPath("1.11.3")} "$@"`);
  await installAgent();
});

afterEach(() =>
  sh(`systemctl disable --now nomad cgwarden
    for cgroup in /sys/fs/cgroup/nomad.slice /sys/fs/cgroup/system.slice/nomad.service /sys/fs/cgroup/system.slice/cgwarden.service; do
      [ ! -d $cgroup ] || echo 1 >$cgroup/cgroup.kill
    done
    awk '$2 ~ "^/var/lib/(nomad|cgwarden)/" { print $2 }' /proc/mounts | xargs -r umount -l
    rm -rf /var/lib/nomad /var/lib/cgwarden`),
);

const page = new Page("runbooks/leaving-nomad.md");

test("a client is replaced under its servers, and put back", async (context) => {
  const servers = new Servers("1.11.3");
  context.after(() => servers.stop());
  await servers.start({ config: 'server { heartbeat_grace = "10m" }' });
  const NODE = await startNomadWithJob(`client {\nenabled = true\nservers = ["${servers.all[0].rpc}"]\n}`, servers.env);
  const env = { ...servers.env, NODE };
  await page.follow("Before you start", { env });
  await page.follow("Replace a client", { env });
  await runsUnder("cgwarden");
  env.NEW_NODE = await readyNode(servers.address, NODE);
  await page.follow("Put the client back", { env, count: 1 });
  await until(async () => (await fetch("http://127.0.0.1:4646/v1/agent/health")).ok);
  await page.follow("Put the client back", { env });
  await runsUnder("nomad");
});

test("a machine's whole Nomad is replaced, with its job and its variable", async () => {
  await startNomadWithJob("client { enabled = true }\nserver {\nenabled = true\nbootstrap_expect = 1\n}");
  await new Page("runbooks/leaving-nomad.md").follow("Before you start");
  assert.match(await page.follow("Replace all of it"), /successful/);
  await runsUnder("cgwarden");
  page.assertFinished();
});
