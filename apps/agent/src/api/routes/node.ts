import { readDisk } from "../../access/host-stats.ts";
import { wireAllocation } from "../../wire/allocation.ts";
import { nodeStub, wireNode } from "../../wire/node.ts";
import type { Call, Route } from "../route.ts";
import { list } from "./list.ts";
import { found } from "./lookup.ts";

export const nodeRoutes: readonly Route[] = [
  {
    method: "GET",
    path: "nodes",
    watches: "anything",
    filters: true,
    async handle(call) {
      const { agent } = call;
      const volume = call.query.text("filter") && (await readDisk(agent.dataDir)).Device;
      return (await list(call, [agent.node], { whole: () => wireNode(agent, volume) })).map(() => nodeStub(agent));
    },
  },
  {
    method: "GET",
    path: "node/:id",
    watches: "anything",
    async handle(call) {
      checkNode(call, call.id);
      return wireNode(call.agent, (await readDisk(call.agent.dataDir)).Device);
    },
  },
  {
    method: "GET",
    path: "node/:id/allocations",
    watches: "allocations",
    handle(call) {
      checkNode(call, call.id);
      return call.agent.state.allocations().map((allocation) => wireAllocation(allocation, call.agent.node));
    },
  },
  { method: "GET", path: "client/stats", handle: hostStats },
];

async function hostStats(call: Call): Promise<object> {
  const { host, usage, runner, node } = call.agent;
  checkNode(call, call.query.text("node_id", node.ID));
  // `node status` next asks for each allocation's usage in turn. Measured together now, none of them has to wait.
  const [stats] = await Promise.all([host.read(), call.query.text("node_id") && usage.readAll(runner.list())]);
  return stats;
}

export function checkNode({ agent }: Call, id: string): void {
  found(id === agent.node.ID ? agent.node : undefined, "node");
}
