import type { RestoredJobs } from "../../ports/batch.ts";
import { builtin } from "../../util/builtin.ts";
import { BACKUP_LIMIT_BYTES, decodeBackup, encodeBackup } from "../backup-file.ts";
import { type Named, registryOf } from "../registry.ts";
import { type Call, Streamed } from "../route.ts";
import { schedulerOf } from "./lookup.ts";

export async function saveBackup(call: Call): Promise<Streamed> {
  const { agent } = call;
  const { batch } = schedulerOf(call);
  const variables = (await agent.variables?.backup()) ?? null;
  const file = await encodeBackup({ jobs: batch.saveJobs(), ...registryOf(agent).applied, variables });
  // Nomad's CLI keeps no download without it.
  call.setHeader("Digest", `sha-256=${builtin("node:crypto").createHash("sha256").update(file).digest("base64")}`);
  return new Streamed("application/gzip", (output) => output.write(file));
}

/** Every part is checked before any is written. Jobs go last, so that their tasks find their variables. */
export async function restoreBackup(call: Call): Promise<RestoredJobs> {
  const { agent } = call;
  const { batch } = schedulerOf(call);
  const isDryRun = call.query.flag("dry_run");
  const { jobs, namespaces, pools, variables } = await decodeBackup(await call.bytes(BACKUP_LIMIT_BYTES));
  const restoreVariables = await agent.variables?.prepareRestore(variables);
  const { expected, restore: restoreJobs } = await batch.prepareRestore(jobs);
  if (isDryRun) return expected;
  await registryOf(agent).change((_, index) => {
    const stamped = (named: Named): Named => ({ ...named, CreateIndex: index, ModifyIndex: index });
    return { namespaces: namespaces.map(stamped), pools: pools.map(stamped) };
  });
  await restoreVariables?.();
  const restored = await restoreJobs();
  const { Added, Changed, Purged } = restored;
  agent.log.info("restored a backup", {
    jobs_added: Added.length,
    jobs_changed: Changed.length,
    jobs_purged: Purged.length,
  });
  call.setHeader("X-Nomad-Index", String(agent.state.index()));
  return restored;
}
