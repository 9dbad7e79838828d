import { AccessError } from "../../model/access-error.ts";
import { jobStub } from "../../wire/job.ts";
import { nodeStub } from "../../wire/node.ts";
import type { Named } from "../registry.ts";
import type { Call } from "../route.ts";
import { list } from "./list.ts";
import { applyNamed, deleteNamed, listNamed, type Rules, readNamed } from "./named.ts";

const BUILT_IN = ["all", "default"];

export const NODE_POOLS: Rules = {
  kind: "pools",
  noun: "node pool",
  validName: /^[\w-]{1,128}$/,
  nameRule: "a node pool has at most 128 letters, digits, dashes and underscores",
  implied: ({ node }) =>
    new Map([
      [node.NodePool, ""],
      ["all", "Node pool with all nodes in the cluster."],
      ["default", "Default node pool."],
    ]),
  unsupported: { SchedulerConfiguration: "scheduler_config", NodeIdentityTTL: "node_identity_ttl" },
};

export function listPools(call: Call): Promise<Named[]> {
  return listNamed(call, NODE_POOLS);
}

export function readPool(call: Call): Named {
  return readNamed(call, NODE_POOLS);
}

export function applyPool(call: Call): Promise<void> {
  return applyNamed(call, NODE_POOLS, BUILT_IN);
}

export function deletePool(call: Call): Promise<void> {
  const { Name } = readPool(call);
  if (BUILT_IN.includes(Name)) throw new AccessError(400, `deleting node pool "${Name}" is not allowed`);
  if (Name === call.agent.node.NodePool)
    throw new AccessError(400, `node pool "${Name}" has nodes: this one, by its setting client.node_pool`);
  return deleteNamed(call, NODE_POOLS, ({ NodePool }) => NodePool === Name);
}

export async function listPoolJobs(call: Call): Promise<object[]> {
  const { Name } = readPool(call);
  const { state } = call.agent;
  const jobs = await list(
    call,
    state.jobs().filter(({ NodePool }) => NodePool === Name),
    { order: "id" },
  );
  return jobs.map((job) => jobStub(job, state.summary({ Namespace: job.Namespace, JobID: job.ID })));
}

export async function listPoolNodes(call: Call): Promise<object[]> {
  const { Name } = readPool(call);
  const { node } = call.agent;
  return (await list(call, Name === "all" || Name === node.NodePool ? [node] : [])).map(() => nodeStub(call.agent));
}
