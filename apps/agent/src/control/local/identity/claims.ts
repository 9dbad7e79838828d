import { randomUUID } from "node:crypto";
import { UserError } from "../../../model/errors.ts";
import type { LocalNode } from "../../../model/local-node.ts";
import { groupOf } from "../../../model/placed-task.ts";
import { DEFAULT_IDENTITY, identitiesOf } from "../../../model/workload-identity.ts";
import type { IdentityRequest, Workload } from "../../../ports/workloads.ts";

export interface Issuing {
  readonly node: LocalNode;
  readonly issuer: string | undefined;
}

export interface Claims {
  readonly [name: string]: unknown;
  readonly iat: number;
  readonly exp?: number;
}

type VaultBlock = Partial<Record<"Role" | "Namespace" | "Cluster", string | null>>;

/** The claims that Nomad's servers would sign. */
export function claimsOf(
  workload: Workload,
  { name, implicit }: IdentityRequest,
  issuing: Issuing,
  wallMs: number,
): Claims {
  const {
    allocation,
    task: { Name: taskName },
  } = workload;
  const task = groupOf(allocation).Tasks.find(({ Name }) => Name === taskName);
  const block = task && identitiesOf(task).find(({ Name }) => Name === name);
  const declared = block && { audience: block.Audience ?? [], ttlMs: Number(block.TTL ?? 0) / 1e6 };
  const terms = name === DEFAULT_IDENTITY ? { audience: ["nomadproject.io"], ttlMs: 0 } : (declared ?? implicit);
  if (!terms) throw new UserError(`cannot sign the identity "${name}": the task has no identity block of that name`);
  const { audience, ttlMs } = terms;
  const { Job, Namespace, TaskGroup } = allocation;
  const jobId = Job.ParentID || Job.ID;
  const vault = name.startsWith("vault_") ? (task as { Vault?: VaultBlock | null } | undefined)?.Vault : undefined;
  const now = Math.floor(wallMs / 1000);
  return {
    ...(audience.length > 0 && { aud: audience.length === 1 ? audience[0] : audience }),
    ...(ttlMs && { exp: Math.floor((wallMs + ttlMs) / 1000) }),
    ...(issuing.issuer && { iss: issuing.issuer }),
    ...{ iat: now, nbf: now, jti: randomUUID() },
    ...{ nomad_allocation_id: allocation.ID, nomad_job_id: jobId, nomad_namespace: Namespace, nomad_task: taskName },
    sub: [Job.Region, Namespace, jobId, TaskGroup, taskName, name].join(":"),
    ...(vault && vaultClaims(workload, vault, issuing.node, implicit?.extraClaims)),
  };
}

function vaultClaims(
  { allocation, task }: Workload,
  vault: VaultBlock,
  node: LocalNode,
  extraClaims: Readonly<Record<string, string>> = {},
): object {
  const { Job } = allocation;
  const values = new Map(
    Object.entries({
      ...{ "job.region": Job.Region, "job.namespace": Job.Namespace, "job.id": Job.ParentID || Job.ID },
      ...{ "job.node_pool": Job.NodePool, "group.name": allocation.TaskGroup, "alloc.id": allocation.ID },
      ...{ "node.id": node.ID, "node.datacenter": node.Datacenter, "node.pool": node.NodePool },
      ...{ "node.class": node.NodeClass, "task.name": task.Name, "vault.cluster": vault.Cluster || "default" },
      ...{ "vault.namespace": vault.Namespace ?? "", "vault.role": vault.Role ?? "" },
    }),
  );
  const extras = Object.entries(extraClaims).map(([name, text]) => [
    name,
    text.replace(/\$\{([^}]*)\}/g, (whole, key) => values.get(key) ?? whole),
  ]);
  return {
    ...(vault.Role && { vault_role: vault.Role }),
    ...(vault.Namespace && { vault_namespace: vault.Namespace }),
    ...(extras.length > 0 && { extra_claims: Object.fromEntries(extras) }),
  };
}
