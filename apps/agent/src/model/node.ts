import type { Resolver } from "@cgwarden/jobspec";

/** This node, as constraints and a task's `${node.*}`, `${attr.*}` and `${meta.*}` see it. */
export interface NodeIdentity {
  readonly ID: string;
  readonly Name: string;
  readonly Region: string;
  readonly Datacenter: string;
  readonly NodePool: string;
  readonly NodeClass: string;
  readonly Attributes: Readonly<Record<string, string>>;
  readonly Meta: Readonly<Record<string, string>>;
}

/** Answers the node's run-time references, such as `attr.kernel.name`, with their latest values. */
export function nodeResolver(node: NodeIdentity): Resolver {
  const variables = new Map([
    ["node.unique.id", node.ID],
    ["node.unique.name", node.Name],
    ["node.region", node.Region],
    ["node.datacenter", node.Datacenter],
    ["node.pool", node.NodePool],
    ["node.class", node.NodeClass],
  ]);
  return (name) => {
    const values = name.startsWith("attr.") ? node.Attributes : name.startsWith("meta.") ? node.Meta : {};
    const key = name.slice(name.indexOf(".") + 1);
    return Object.hasOwn(values, key) ? values[key] : variables.get(name);
  };
}
