import { systemPorts } from "@cgwarden/cgroups";
import type { AgentConfig } from "../../config/agent-config.ts";
import { withEngines } from "./checks/engines.ts";
import { withNetworks } from "./checks/networks.ts";
import { type Diagnosis, type DoctorOptions, diagnose } from "./diagnose.ts";

/** All of `doctor`'s checks, on this host. */
export async function examine(settings: AgentConfig, options: DoctorOptions): Promise<Diagnosis> {
  return withNetworks(await withEngines(await diagnose(systemPorts(), options), settings), settings.client.network);
}
