import { chmodSync, chownSync, copyFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { freePorts, nomadOfflineConfig, nomadPath, start } from "@cgwarden/vm/host";
import { ClientNode } from "../cluster/client-node.ts";
import type { Machine } from "./week.ts";

/** An agent on its own, with a data folder and a token. */
export class OurMachine extends ClientNode implements Machine {
  constructor(cli?: readonly string[]) {
    super(undefined, "alone", { isAlone: true, cli });
  }

  async boot() {
    await (await this.start()).waitForOutput(/agent ready/);
    const NOMAD_TOKEN = readFileSync(`${this.folder}/data/client/api.token`, "utf8").trim();
    return { NOMAD_ADDR: this.http, NOMAD_TOKEN };
  }

  async shutDown() {
    await this.process?.stop("SIGTERM");
  }
}

/** Real Nomad, server and client in one, and never as root. */
export class NomadMachine extends OurMachine {
  override async boot() {
    const { folder } = this;
    const user = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : {};
    // A copy that any user can run, named so that `destroy` knows its helpers.
    const program = join(folder, "data-nomad");
    if (!existsSync(program)) {
      copyFileSync(nomadPath("1.11.3"), program);
      chmodSync(program, 0o755);
      if (user.uid) chownSync(folder, user.uid, user.gid);
      const [http, rpc, serf] = await freePorts(3);
      this.http = `http://127.0.0.1:${http}`;
      writeFileSync(
        join(folder, "nomad.hcl"),
        `ports { http = ${http}, rpc = ${rpc}, serf = ${serf} }
         server { enabled = true, bootstrap_expect = 1 }
         client { enabled = true }`,
      );
    }
    const flags = [`-config=${nomadOfflineConfig}`, `-config=${folder}/nomad.hcl`, `-data-dir=${folder}/data`];
    this.process = start([program, "agent", ...flags], { ...user, cwd: folder, env: { HOME: folder, TMPDIR: folder } });
    await this.process.waitForOutput(/node registration complete/, 120_000);
    return { NOMAD_ADDR: this.http, NOMAD_TOKEN: "" };
  }
}
