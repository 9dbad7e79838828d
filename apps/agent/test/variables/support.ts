import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
import { request } from "node:http";

/** Asks a task's socket, whose path may be too long to connect to. `route` is such as `GET vars`. */
export async function askTaskApi(taskFolder: string, route: string, token?: string, body?: object) {
  const [method, path = ""] = route.split(" ");
  const secrets = openSync(`${taskFolder}/secrets`, "r");
  try {
    const sent = request({
      ...{ method, agent: false, socketPath: `/proc/self/fd/${secrets}/api.sock` },
      path: path.startsWith("/") ? path : `/v1/${path}`,
      headers: token ? { Authorization: `Bearer ${token}` } : {},
    });
    const [response] = await once(sent.end(JSON.stringify(body)), "response");
    const text = Buffer.concat(await response.toArray()).toString();
    const json = response.headers["content-type"] === "application/json" && text ? JSON.parse(text) : undefined;
    return { status: response.statusCode, index: response.headers["x-nomad-index"], text, json };
  } finally {
    closeSync(secrets);
  }
}

export const IDENTITIES = `
  identity {
    env  = true
    file = true
  }
  identity {
    name          = "short-lived"
    aud           = ["example.com"]
    ttl           = "4s"
    env           = true
    file          = true
    change_mode   = "signal"
    change_signal = "sighup"
  }
  identity {
    name     = "lasting"
    aud      = ["one", "two"]
    file     = true
    filepath = "local/tokens/lasting"
  }`;

export const SCRIPT =
  "trap 'echo hup >>local/signals' HUP; env >local/env.new; mv local/env.new local/env; while :; do sleep 0.1; done";

export const jobWith = (name: string, blocks: string, script = SCRIPT, type = "service"): string => `job "${name}" {
  type = "${type}"
  group "g" {
    task "t" {
      driver       = "raw_exec"
      kill_signal  = "SIGKILL"
      config {
        command = "/bin/sh"
        args    = ["-c", ${JSON.stringify(script)}]
      }
      resources {
        cpu    = 20
        memory = 32
      }
      ${blocks}
    }
  }
}`;
