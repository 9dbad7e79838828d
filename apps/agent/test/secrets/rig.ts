import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseJob } from "@cgwarden/jobspec";
import { onTestFinished } from "vitest";
import { loadAgentConfig } from "../../src/config/load.ts";
import { startAgent } from "../../src/daemon/agent.ts";
import { createLog } from "../../src/util/log.ts";
import { soon } from "../services/support.ts";
import { noEngines } from "../support/no-engines.ts";

export const template = (data, more = "") =>
  `template {\ndata = ${JSON.stringify(data)}\ndestination = "secrets/out"\nsplay = "0s"\nwait {\nmin = "1ms"\nmax = "5ms"\n}\n${more}\n}\n`;

export const secretBlock = (name, provider, path, config = "") =>
  `secret "${name}" {\nprovider = "${provider}"\npath = "${path}"\nconfig {\n${config}\n}\n}\n`;

/** A whole agent, with its store, keeper and API, and the given lines in its `vault` block. */
export async function startSecretsRig(vault, settings = "") {
  const folder = mkdtempSync(join(tmpdir(), "secrets-"));
  const block = vault
    ? `vault {\nenabled = true\naddress = "${vault.address}"\ndefault_lease_duration = "1s"\n${settings}\n}`
    : "";
  writeFileSync(join(folder, "agent.hcl"), `${block}\nplugin "raw_exec" { config { enabled = true } }`);
  const { config } = loadAgentConfig([join(folder, "agent.hcl")], { dataDir: join(folder, "data") });
  const { docker, podman } = noEngines;
  const read = (path) => (existsSync(path) ? readFileSync(path, "utf8") : undefined);
  let agent = { async close() {} };
  const rig = {
    dataDir: config.dataDir,
    log: [],
    async restart(meanwhile = () => {}) {
      await agent.close();
      await meanwhile();
      const log = createLog({ logLevel: "debug", logJson: true }, (line) => rig.log.push(JSON.parse(line)));
      const http = { address: "127.0.0.1", port: 0 };
      agent = await startAgent({ ...config, docker, podman, http }, { dev: false, cgroups: false }, log);
    },
    async request(path, method = "GET", body = undefined) {
      const { address, token_file } = rig.log.findLast((line) => line["@message"] === "agent ready");
      const headers = { "X-Nomad-Token": read(token_file).trim() };
      return fetch(`${address}/v1/${path}`, { method, headers, body: JSON.stringify(body) });
    },
    async call(...request) {
      const response = await rig.request(...request);
      if (!response.ok) throw new Error(`${response.status} ${await response.text()}`);
      return response.json();
    },
    /** Its task notes each start, with `$VAULT_TOKEN` and `$SHOWN`, and each SIGHUP, outside the agent's folder. */
    async submit(name, blocks, driverConfig = undefined) {
      const notes = join(folder, name);
      const script = `trap 'echo hup >>$0' HUP; echo "start $VAULT_TOKEN $SHOWN" >>$0; while :; do sleep 300 & wait; done`;
      const text = `job "${name}" {\ngroup "g" {
        restart {\nattempts = 0\nmode = "fail"\n}
        reschedule {\nattempts = 0\nunlimited = false\n}
        task "t" {
          driver = "raw_exec"
          config {\n${driverConfig ?? `command = "/bin/sh"\nargs = ${JSON.stringify(["-c", script, notes])}`}\n}
          resources {\ncpu = 10\nmemory = 16\n}
          ${blocks}
        }\n}\n}`;
      await rig.call("jobs", "PUT", { Job: parseJob(text) });
      const allocation = async () => (await rig.call(`job/${name}/allocations`))[0];
      return {
        allocation,
        status: async () => (await allocation()).ClientStatus,
        said: async () => (await allocation()).TaskStates.t.Events.map((event) => event.DisplayMessage).join("\n"),
        file: async (path) => read(join(rig.dataDir, "alloc", (await allocation()).ID, "t", path)),
        notes: () =>
          (read(notes) ?? "")
            .split("\n")
            .filter(Boolean)
            .map((line) => line.trim()),
      };
    },
    async stopAll() {
      for (const { ID } of await rig.call("jobs")) await rig.call(`job/${ID}`, "DELETE");
      const live = async () => (await rig.call("allocations")).filter((it) => /pending|running/.test(it.ClientStatus));
      await soon(live).toEqual([]);
    },
  };
  await rig.restart();
  onTestFinished(async () => {
    await rig.stopAll().finally(() => agent.close());
    rmSync(folder, { recursive: true, force: true });
  });
  return rig;
}
