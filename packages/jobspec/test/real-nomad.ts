import { chmodSync, copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { freePorts, nomadOfflineConfig, nomadPath, start, tempDir, waitFor } from "@cgwarden/vm/host";

const NOBODY = 65534;

export interface RealNomad {
  readonly call: <T>(path: string, body?: object) => Promise<T>;
  readonly stop: () => Promise<unknown>;
  readonly dataDir: string;
}

/** A Nomad agent on loopback. It never runs as root, where a client would change this machine's cgroups. */
export async function startNomad(config: string): Promise<RealNomad> {
  const [http, rpc, serf] = await freePorts(3);
  const directory = tempDir({
    "1.hcl": readFileSync(nomadOfflineConfig, "utf8"),
    "2.hcl": `ports { http = ${http} rpc = ${rpc} serf = ${serf} }\n${config}`,
  });
  chmodSync(directory, 0o777);
  // The original may be in a home folder that other users cannot enter.
  const [program, dataDir] = [join(directory, "nomad"), join(directory, "data")];
  copyFileSync(nomadPath("1.11.3"), program);
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  const agent = start([program, "agent", `-config=${directory}`, `-data-dir=${dataDir}`], { ...user, cwd: directory });

  async function call<T>(path: string, body?: object): Promise<T> {
    const response = await fetch(
      `http://127.0.0.1:${http}/v1/${path}`,
      body && { method: "PUT", body: JSON.stringify(body) },
    );
    if (!response.ok) throw new Error(await response.text());
    return (await response.json()) as T;
  }

  await waitFor(() => call("node/pool/default").catch(() => false)).catch(async (cause) => {
    await agent.stop();
    throw new Error(`Nomad did not start: ${agent.output()}`, { cause });
  });
  return { call, stop: () => agent.stop(), dataDir };
}
