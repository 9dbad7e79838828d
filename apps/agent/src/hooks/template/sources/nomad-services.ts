import { createHash } from "node:crypto";
import { FunctionError, type Functions, variadic } from "@cgwarden/gotemplate";
import type { ServiceInstance, ServiceName } from "../../../model/service.ts";
import { type NomadRead, nomadQuery } from "./nomad-query.ts";
import type { Rendering } from "./source.ts";
import { partsOf, SERVICE, sortedBy, structs, tagsOf } from "./values.ts";

const REGION = String.raw`(@(?<region>[\w.-]+))?`;
const ONE_SERVICE = new RegExp(`^${SERVICE}${REGION}$`);
const ALL_SERVICES = new RegExp(`^${REGION}$`);

export function nomadServiceFunctions(rendering: Rendering): Functions {
  return {
    nomadService: variadic([], "any", (args) => {
      const [count, key, written = count] = args;
      const chooses = args.length === 3 && typeof count === "bigint" && count >= 0 && typeof key === "string" && key;
      if (typeof written !== "string" || !(chooses || args.length === 1))
        throw new FunctionError("expected arguments <service> or <count> <key> <service>");
      const { tag, name = "", region } = partsOf(ONE_SERVICE, written);
      const all = instancesOf(rendering, name, region);
      // As in Nomad, the choice is made before the tag is looked at.
      const chosen = chooses ? sortedBy(all, (each) => rank(each, chooses)).slice(0, Number(count)) : all;
      const tagged = chosen.filter(({ Tags }) => !tag || Tags?.includes(tag));
      return structs("NomadService", tagged, ({ ID, ServiceName, NodeID, Address, Port, ...rest }) => ({
        ...{ ID, Name: ServiceName, Node: NodeID, Address, Port: BigInt(Port) },
        ...{ Datacenter: rest.Datacenter, Tags: tagsOf(rest.Tags), JobID: rest.JobID, AllocID: rest.AllocID },
      }));
    }),
    nomadServices: variadic([], "string", (words) =>
      structs("NomadServicesSnippet", namesOf(rendering, partsOf(ALL_SERVICES, words.join("")).region), (each) => ({
        Name: each.ServiceName,
        Tags: tagsOf(each.Tags),
      })),
    ),
  };
}

/** By id, as Nomad's servers list them. */
export function instancesOf(rendering: Rendering, service: string, region?: string): readonly ServiceInstance[] {
  const query = nomadQuery(rendering, {
    name: `nomad.service(${service})`,
    region,
    isSecret: false,
    ask: askFor(service),
  });
  return rendering.read(query) ?? [];
}

function askFor(service: string): NomadRead<readonly ServiceInstance[]>["ask"] {
  return async (workloads, query) => {
    const { value, index } = await workloads.services(service, query);
    const instances = value.map(({ CreateIndex: _created, ModifyIndex: _modified, ...instance }) => instance);
    return { value: sortedBy(instances, ({ ID }) => ID), index };
  };
}

export function namesOf(rendering: Rendering, region?: string): readonly ServiceName[] {
  const query = nomadQuery(rendering, { name: "nomad.services", region, isSecret: false, ask: askForNames });
  return sortedBy(rendering.read(query) ?? [], ({ ServiceName }) => ServiceName);
}

const askForNames: NomadRead<readonly ServiceName[]>["ask"] = (workloads, query) => workloads.serviceNames(query);

/** Nomad's rendezvous hash, so that a task picks the same instances under either client. */
function rank({ Port, AllocID, ID, Namespace, Address, ServiceName, Tags }: ServiceInstance, key: string): string {
  const port = Buffer.alloc(8);
  port.writeBigUInt64BE(BigInt(Port));
  const text = [AllocID, ID, Namespace, Address, ServiceName, ...(Tags ?? []), key].join("");
  return createHash("md5").update(port).update(text).digest("hex");
}
