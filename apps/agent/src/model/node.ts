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

/** Every run-time reference that the node answers, such as `attr.kernel.name`, with its value. */
export function nodeVariables(node: NodeIdentity): Map<string, string> {
  const variables = new Map([
    ["node.unique.id", node.ID],
    ["node.unique.name", node.Name],
    ["node.region", node.Region],
    ["node.datacenter", node.Datacenter],
    ["node.pool", node.NodePool],
    ["node.class", node.NodeClass],
  ]);
  for (const [name, value] of Object.entries(node.Attributes)) variables.set(`attr.${name}`, value);
  for (const [name, value] of Object.entries(node.Meta)) variables.set(`meta.${name}`, value);
  return variables;
}
