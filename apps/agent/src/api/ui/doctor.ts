import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { ownProgram } from "../../util/own-program.ts";
import { createQueue } from "../../util/waiting.ts";
import { JSON_TYPE } from "../reply.ts";
import { type Call, Streamed } from "../route.ts";

const inTurn = createQueue(1);

/** `doctor` reads whole trees without a pause, so it runs in a process of its own. */
export async function examineApart({ agent, signal }: Call): Promise<Streamed> {
  const source = new URL("../../cli/doctor/child.ts", import.meta.url);
  const program = ownProgram(new URL("examine.js", import.meta.url), source);
  const { docker, podman, client } = agent.config;
  const request = {
    parent: agent.node.cgroupParent,
    settings: { docker, podman, client: { network: client.network } },
  };
  const { stdout } = await inTurn(() => {
    const running = promisify(execFile)(process.execPath, program, { signal, timeout: 60_000, maxBuffer: Infinity });
    running.child.stdin?.on("error", () => {}).end(JSON.stringify(request));
    return running;
  });
  return new Streamed(JSON_TYPE, (output) => output.write(Buffer.from(stdout)));
}
