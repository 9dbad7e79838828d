import { func, Struct, typed, type Value } from "@cgwarden/gotemplate";
import { structs, tagsOf, textMap } from "./values.ts";

/** A nil pointer, which prints otherwise than no value. */
const NO_NODE = typed("*dependency.Node", new Map(), { isNil: true, methods: { String: func([], () => "<nil>") } });

type TextMap = Readonly<Record<string, string>> | null;

export interface ConsulNode {
  readonly ID: string;
  readonly Node: string;
  readonly Address: string;
  readonly Datacenter: string;
  readonly TaggedAddresses?: TextMap;
  readonly Meta?: TextMap;
}

export interface ConsulInstance {
  readonly ID: string;
  readonly Service: string;
  readonly Tags: readonly string[] | null;
  readonly Address: string;
  readonly Port: number;
  readonly Meta?: TextMap;
  readonly TaggedAddresses?: Readonly<Record<string, { readonly Address: string; readonly Port: number }>> | null;
  readonly Weights?: { readonly Passing: number; readonly Warning: number } | null;
  readonly EnableTagOverride?: boolean;
}

const CHECK_TEXTS = ["Node", "CheckID", "Name", "Status", "Notes", "Output", "ServiceID", "ServiceName"] as const;

type Check = Readonly<Record<(typeof CHECK_TEXTS)[number] | "Type", string>> & {
  readonly ServiceTags: readonly string[] | null;
};

export interface HealthEntry {
  readonly Node: ConsulNode;
  readonly Service: ConsulInstance;
  readonly Checks: readonly Check[];
}

/** The worst of its checks. */
export function statusOf({ Checks }: HealthEntry): string {
  if (Checks.some(({ CheckID }) => /^_node_maintenance$|^_service_maintenance:/.test(CheckID))) return "maintenance";
  return ["critical", "warning"].find((status) => Checks.some(({ Status }) => Status === status)) ?? "passing";
}

export function healthServices(entries: readonly HealthEntry[]): Value {
  return structs("HealthService", entries, (entry) => {
    const { Node, Service, Checks } = entry;
    const { Passing = 1, Warning = 1 } = Service.Weights ?? {};
    return {
      ...{ Node: Node.Node, NodeID: Node.ID, NodeAddress: Node.Address },
      ...{ NodeTaggedAddresses: textMap(Node.TaggedAddresses), NodeMeta: textMap(Node.Meta) },
      ...{ ServiceMeta: textMap(Service.Meta), Address: Service.Address || Node.Address },
      ...{ ServiceTaggedAddresses: addressesOf(Service), ID: Service.ID, Name: Service.Service },
      ...{ Tags: tagsOf(Service.Tags), Checks: typed("api.HealthChecks", Checks.map(checkOf)) },
      ...{ Status: statusOf(entry), Port: BigInt(Service.Port) },
      Weights: new Struct("api.AgentWeights", { Passing: BigInt(Passing), Warning: BigInt(Warning) }),
    };
  });
}

export function nodeFields({
  ID,
  Node,
  Address,
  Datacenter,
  TaggedAddresses,
  Meta,
}: ConsulNode): Record<string, Value> {
  return { ID, Node, Address, Datacenter, TaggedAddresses: textMap(TaggedAddresses), Meta: textMap(Meta) };
}

export function catalogNode(node: ConsulNode | undefined, instances: readonly ConsulInstance[]): Value {
  const Services = structs("CatalogNodeService", instances, ({ ID, Service, Tags, Meta, Port, Address, ...rest }) => ({
    ...{ ID, Service, Tags: tagsOf(Tags), Meta: textMap(Meta), Port: BigInt(Port), Address },
    EnableTagOverride: rest.EnableTagOverride ?? false,
  }));
  const Node = node ? new Struct("*dependency.Node", nodeFields(node)) : NO_NODE;
  return new Struct("*dependency.CatalogNode", { Node, Services });
}

function addressesOf({ TaggedAddresses }: ConsulInstance): Value {
  const address = (Address: string, port: number): Struct =>
    new Struct("api.ServiceAddress", { Address, Port: BigInt(port) });
  const entries = Object.entries(TaggedAddresses ?? {}).map(
    ([tag, { Address, Port }]) => [tag, address(Address, Port)] as const,
  );
  return typed("map[string]api.ServiceAddress", new Map(entries), { zero: address("", 0), isNil: !TaggedAddresses });
}

function checkOf(check: Check): Struct {
  const texts = Object.fromEntries(CHECK_TEXTS.map((name) => [name, check[name] ?? ""]));
  const ServiceTags = typed("[]string", [...(check.ServiceTags ?? [])]);
  return new Struct("*api.HealthCheck", { ...texts, ServiceTags, Type: check.Type ?? "" });
}
