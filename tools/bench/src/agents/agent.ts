import { once } from "node:events";
import { chownSync, copyFileSync } from "node:fs";
import { Agent as Connections, request } from "node:http";
import { basename, join } from "node:path";
import { text } from "node:stream/consumers";
import { finished } from "node:stream/promises";
import { freePorts, nomadOfflineConfig, type Running, start, tempDir, waitFor } from "@cgwarden/vm/host";

const NOBODY = 65534;

/** Either agent, reached through the HTTP API alone. */
export interface Agent {
  readonly pid: number;
  call(path: string, method?: string, body?: object): Promise<string>;
  /** Repeats a blocking query until its reply `holds`. */
  watch(path: string, holds: (reply: string) => boolean): Promise<void>;
  /** Reads a reply and keeps none of it. */
  download(path: string): Promise<void>;
  /** Kills it and starts another on its ports, which needs a data folder. Resolves once that one answers. */
  restart(): Promise<void>;
  stop(): Promise<void>;
}

/** Outside a guest nothing runs as root, which keeps both agents off the machine's cgroups. */
function userFor(inGuest: boolean): { uid?: number; gid?: number } {
  return !inGuest && process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
}

/** A copy that any user can run, and whose pages no other program shares, which would lower its PSS. */
export function privateCopy(program: string): string {
  const copy = join(tempDir(), basename(program));
  copyFileSync(program, copy);
  return copy;
}

/** Starts `command agent -dev` and waits until its node takes jobs. */
export async function startAgent(
  command: readonly string[],
  flags: readonly string[],
  inGuest: boolean,
): Promise<Agent> {
  const [port, rpc, serf] = await freePorts(3);
  const folder = tempDir({
    "ports.hcl": `ports {\nhttp = ${port}\nrpc = ${rpc}\nserf = ${serf}\n}\nlog_level = "info"\n`,
  });
  const user = userFor(inGuest);
  if (user.uid !== undefined) chownSync(folder, user.uid, user.uid);
  const configs = [`-config=${nomadOfflineConfig}`, `-config=${folder}/ports.hcl`];
  const launch = (): Running =>
    start([...command, "agent", "-dev", ...configs, ...flags], {
      ...user,
      cwd: folder,
      env: { HOME: folder, TMPDIR: folder },
    });
  let running = launch();
  const connections = new Connections({ keepAlive: true });
  const call: Agent["call"] = (path, method = "GET", body) =>
    new Promise((resolve, reject) => {
      const outgoing = request(
        { host: "127.0.0.1", port, path: `/v1/${path}`, method, agent: connections },
        (reply) => {
          text(reply).then(
            (answer) => (reply.statusCode === 200 ? resolve(answer) : reject(new Error(`${path}: ${answer}`))),
            reject,
          );
        },
      );
      outgoing.on("error", reject).end(body && JSON.stringify(body));
    });
  const download: Agent["download"] = async (path) => {
    const [reply] = await once(request({ host: "127.0.0.1", port, path: `/v1/${path}` }).end(), "response");
    await finished(reply.resume());
    if (reply.statusCode !== 200) throw new Error(`${path}: ${reply.statusCode}`);
  };
  const watch: Agent["watch"] = async (path, holds) => {
    for (let index = "0"; ; ) {
      const outgoing = request({ host: "127.0.0.1", port, path: `/v1/${path}?index=${index}`, agent: connections });
      const [reply] = await once(outgoing.end(), "response");
      if (holds(await text(reply))) return;
      index = reply.headers["x-nomad-index"];
    }
  };
  const stop = async (): Promise<void> => {
    connections.destroy();
    await running.stop("SIGINT");
  };
  async function comeUp(): Promise<void> {
    try {
      await waitFor(async () => /"Status":"ready"/.test(await call("nodes")), { timeoutMs: 180_000 });
    } catch (error) {
      await stop();
      throw new Error(`${command.join(" ")} did not come up:\n${running.output()}`, { cause: error });
    }
  }
  const restart = async (): Promise<void> => {
    await running.stop("SIGKILL");
    running = launch();
    await comeUp();
  };
  await comeUp();
  return {
    get pid() {
      return running.pid;
    },
    ...{ call, watch, download, restart, stop },
  };
}

/** The flag that makes an agent believe it has room for any number of the benchmarks' tasks. */
export function roomForAll(): string {
  return `-config=${tempDir({ "room.hcl": "client {\ncpu_total_compute = 1000000\nmemory_total_mb = 1000000\n}\n" })}`;
}
