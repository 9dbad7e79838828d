import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { GpuConfig } from "../config/gpu-settings.ts";
import { messageOf } from "../model/errors.ts";
import type { Gpu } from "../model/gpus.ts";
import type { NodeResources } from "../model/local-node.ts";

const QUERY = ["--query-gpu=uuid,driver_version,memory.total,name", "--format=csv,noheader,nounits"];
const LIMIT_MS = 20_000;

/** It never rejects: a broken driver must not keep the node's other tasks from running. */
export async function findGpus(config: GpuConfig): Promise<Pick<NodeResources, "gpus" | "gpuProblem">> {
  try {
    const options = { env: { PATH: config.searchPath }, timeout: LIMIT_MS, killSignal: "SIGKILL" } as const;
    const { stdout } = await promisify(execFile)("nvidia-smi", QUERY, options);
    return { gpus: parseGpus(stdout).filter(({ id }) => !config.ignoredIds.includes(id)) };
  } catch (error) {
    const said = (error as { stdout?: string }).stdout?.trim() || messageOf(error).trim();
    return { gpuProblem: `nvidia-smi failed when the agent started: ${said.replaceAll("\n", " ")}` };
  }
}

function parseGpus(table: string): Gpu[] {
  return [...table.matchAll(/^(GPU-\S+), (\S+), ([^,]+), (.+)$/gm)].map(
    ([, id = "", driverVersion = "", memory, model = ""]) => ({
      ...{ id, model, driverVersion },
      memoryMiB: Number(memory) || undefined,
    }),
  );
}
