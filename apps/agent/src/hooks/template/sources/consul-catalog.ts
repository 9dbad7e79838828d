import { sleep } from "@cgwarden/core";
import { FunctionError, type Functions, typed, variadic } from "@cgwarden/gotemplate";
import type { FeatureContext } from "../../../ports/feature-context.ts";
import { ask, consulQuery, PLACE } from "./consul-query.ts";
import {
  type ConsulInstance,
  type ConsulNode,
  catalogNode,
  type HealthEntry,
  healthServices,
  nodeFields,
  statusOf,
} from "./consul-values.ts";
import { instancesOf, namesOf } from "./nomad-services.ts";
import type { Query, Rendering } from "./source.ts";
import { partsOf, SERVICE, sortedBy, structs, tagsOf } from "./values.ts";

const NEAR = String.raw`(~(?<near>[\w.-]+))?`;
const ONE_SERVICE = new RegExp(String.raw`^${SERVICE}${PLACE}${NEAR}(\|(?<filter>[\w,]+))?$`);
const ALL_SERVICES = new RegExp(`^${PLACE}$`);
const ONE_NODE = new RegExp(String.raw`^(?<name>[\w.-]*)${PLACE}$`);
const ALL_NODES = new RegExp(`^${PLACE}${NEAR}$`);
const STATUSES = ["any", "passing", "warning", "critical", "maintenance"];
const POLL_MS = 15_000;

type NodeReply = {
  readonly Node: ConsulNode;
  readonly Services: Readonly<Record<string, ConsulInstance>> | null;
} | null;

const asList = <T>(reply: readonly T[] | undefined): readonly T[] => reply ?? [];
const asNode = (reply: NodeReply | undefined): NodeReply => reply ?? null;
const asNames = (reply: Record<string, string[]> | undefined): { ServiceName: string; Tags: readonly string[] }[] =>
  sortedBy(Object.entries(reply ?? {}), ([name]) => name).map(([ServiceName, Tags]) => ({ ServiceName, Tags }));

/** Consul's services and nodes. */
export function consulCatalogFunctions(rendering: Rendering): Functions {
  return {
    service: variadic([], "string", (words) => healthServices(words[0] ? entriesOf(rendering, words.join("|")) : [])),
    services: variadic([], "string", (words) => {
      const place = partsOf(ALL_SERVICES, words.join(""));
      const read = { name: "catalog.services", path: "catalog/services", place, shape: asNames };
      const names = isLocal(rendering) ? namesOf(rendering) : rendering.read(consulQuery(rendering, read));
      return structs("CatalogSnippet", names ?? [], ({ ServiceName, Tags }) => ({
        Name: ServiceName,
        Tags: tagsOf(Tags),
      }));
    }),
    node: variadic([], "string", (words) => {
      const place = partsOf(ONE_NODE, words.join(""));
      const name = place.name || rendering.read(ownNodeName(rendering.context));
      const read = { name: `catalog.node(${name})`, path: `catalog/node/${name}`, place, shape: asNode };
      const reply = name ? rendering.read(consulQuery(rendering, read)) : null;
      const instances = sortedBy(
        Object.values(reply?.Services ?? {}),
        ({ Service }) => Service,
        ({ ID }) => ID,
      );
      return catalogNode(reply?.Node, instances);
    }),
    nodes: variadic([], "string", (words) => {
      const place = partsOf(ALL_NODES, words.join(""));
      const read = { name: "catalog.nodes", path: "catalog/nodes", place, shape: asList<ConsulNode> };
      const nodes = rendering.read(consulQuery(rendering, read)) ?? [];
      return structs(
        "Node",
        place.near
          ? nodes
          : sortedBy(
              nodes,
              ({ Node }) => Node,
              ({ Address }) => Address,
            ),
        nodeFields,
      );
    }),
    datacenters: variadic([], "bool", ([onlyAnswering = false, ...more]) => {
      if (more.length > 0) throw new FunctionError("it takes one argument at most");
      return typed("[]string", sortedBy(rendering.read(datacenters(rendering.context, onlyAnswering)) ?? [], String));
    }),
  };
}

function isLocal({ context }: Rendering): boolean {
  return context.config.consul.useLocalCatalog;
}

function entriesOf(rendering: Rendering, written: string): readonly HealthEntry[] {
  const place = partsOf(ONE_SERVICE, written);
  const { name = "", tag, filter = "passing" } = place;
  const wanted = filter.split(",").filter(Boolean);
  const wrong = wanted.find((status) => !STATUSES.includes(status));
  if (wrong) throw new FunctionError(`the filter "${wrong}" is none of ${STATUSES.join(", ")}`);
  const read = { name: `health.service(${name})`, path: `health/service/${name}`, place, query: { tag } };
  const all = isLocal(rendering)
    ? localEntries(rendering, name, tag)
    : rendering.read(consulQuery(rendering, { ...read, shape: asList<HealthEntry> }));
  const entries = (all ?? []).filter((entry) => wanted.includes("any") || wanted.includes(statusOf(entry)));
  return place.near
    ? entries
    : sortedBy(
        entries,
        ({ Node }) => Node.Node,
        ({ Service }) => Service.ID,
      );
}

/** In Consul's place, the local catalogue lists only what passes. */
function localEntries(rendering: Rendering, name: string, tag: string | undefined): HealthEntry[] {
  const { ID, Name, Datacenter } = rendering.context.node;
  return instancesOf(rendering, name)
    .filter(({ Tags }) => !tag || Tags.includes(tag))
    .map((instance) => ({
      Node: { ID, Node: Name, Datacenter, Address: instance.Address },
      Service: { ...instance, Service: name },
      Checks: [],
    }));
}

/** For what Consul cannot block on. */
function polled<T>(
  { clock }: FeatureContext,
  name: string,
  read: (signal: AbortSignal) => Promise<T | undefined>,
): Query<T> {
  return {
    ...{ name, sharedBy: "", source: "consul" },
    async next(previous, signal) {
      if (previous) await sleep(clock, POLL_MS, signal);
      return { value: await read(signal) };
    },
  };
}

function ownNodeName(context: FeatureContext): Query<string> {
  return polled(context, "agent.self", async (signal) => {
    const { value } = await ask<{ Config: { NodeName: string } }>(context, "agent/self", { signal });
    return value?.Config.NodeName;
  });
}

function datacenters(context: FeatureContext, onlyAnswering: boolean): Query<string[]> {
  return polled(context, `catalog.datacenters${onlyAnswering ? "(answering)" : ""}`, async (signal) => {
    const { value: all = [] } = await ask<string[]>(context, "catalog/datacenters", { signal });
    if (!onlyAnswering) return all;
    const tries = all.map((dc) => ask(context, "catalog/services", { query: { dc, consistent: "true" }, signal }));
    const results = await Promise.allSettled(tries);
    return all.filter((_dc, index) => results[index]?.status === "fulfilled");
  });
}
