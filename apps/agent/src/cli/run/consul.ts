import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Job } from "@cgwarden/jobspec";
import { allServices } from "@cgwarden/jobspec/internal";
import { buildConsul, type ConsulConfig } from "../../config/consul-settings.ts";
import { readConsulAttributes } from "../../external/consul/attributes.ts";
import { ConsulClient, ConsulError } from "../../external/consul/client.ts";
import { messageOf, UserError } from "../../model/errors.ts";
import { CONSUL_MARK } from "./leftovers.ts";

/**
 * The Consul that the environment names, or `undefined` for a job that has no use for one. Where none answers, the job
 * runs all the same, as nobody else would look its services up.
 */
export async function consulFor(
  job: Job,
  directory: string,
  warn: (message: string) => void,
): Promise<ConsulConfig | undefined> {
  const config = buildConsul({}, process.env);
  if (!job.TaskGroups.flatMap(allServices).some(({ Provider }) => Provider === "consul"))
    return JSON.stringify(job).includes(".consul.") ? config : undefined;
  try {
    await readConsulAttributes(new ConsulClient(config), "");
  } catch (error) {
    if (!(error instanceof ConsulError) || error.status !== undefined) throw new UserError(messageOf(error));
    warn(`${error.message}; the job's services are checked here, and registered nowhere`);
    return { ...config, useLocalCatalog: true };
  }
  writeFileSync(join(directory, CONSUL_MARK), "");
  return config;
}
