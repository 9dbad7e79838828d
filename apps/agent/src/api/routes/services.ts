import { AccessError } from "../../model/access-error.ts";
import { namesOf, type ServiceRegistration } from "../../model/service.ts";
import { builtin } from "../../util/builtin.ts";
import type { Call, Request, Route } from "../route.ts";
import { list } from "./list.ts";
import { catalogOf, findJob, found } from "./lookup.ts";

export const serviceRoutes: readonly Route[] = [
  { method: "GET", path: "services", watches: "services", audience: "proxies", handle: listServices },
  { method: "GET", path: "service/:id", watches: "services", audience: "proxies", filters: true, handle: readService },
  { method: "DELETE", path: "service/:id/:instance", handle: deleteInstance },
  {
    method: "GET",
    path: "job/:id/services",
    watches: "services",
    handle(call) {
      const { ID, Namespace } = findJob(call);
      return catalogOf(call)
        .list()
        .filter((one) => one.JobID === ID && one.Namespace === Namespace);
    },
  },
  {
    method: "GET",
    path: "allocation/:id/services",
    watches: "services",
    handle(call) {
      const { ID } = found(call.agent.state.allocation(call.id), "alloc");
      return catalogOf(call)
        .list()
        .filter(({ AllocID }) => AllocID === ID);
    },
  },
];

function listServices(call: Call): object[] {
  const asked = call.query.text("namespace", "default");
  const all = catalogOf(call).list();
  return namesOf(all.filter(({ Namespace }) => asked === "*" || asked === Namespace));
}

async function readService(call: Call): Promise<ServiceRegistration[]> {
  return pickInstances(call, catalogOf(call).list());
}

/** The instances that a read of one service asks for. */
export async function pickInstances(
  call: Request,
  registrations: readonly ServiceRegistration[],
): Promise<ServiceRegistration[]> {
  const all = registrations.filter((one) => one.ServiceName === call.id);
  const instances = await list(call, all, { order: "id" });
  const choice = call.query.text("choose");
  return choice ? choose(instances, choice) : instances;
}

/** The same key keeps getting the same instances, for as long as they last. */
function choose(instances: readonly ServiceRegistration[], choice: string): ServiceRegistration[] {
  const [, count, key] = /^(\d+)\|(.+)$/s.exec(choice) ?? [];
  if (!key) throw new AccessError(400, `The parameter "choose" must be <number>|<key>, not ${JSON.stringify(choice)}`);
  return instances
    .map((one) => ({ one, rank: builtin("node:crypto").createHash("sha1").update(`${one.ID}\0${key}`).digest() }))
    .sort((one, other) => one.rank.compare(other.rank))
    .slice(0, Number(count))
    .map(({ one }) => one);
}

function deleteInstance(call: Call): undefined {
  const catalog = catalogOf(call);
  if (!catalog.delete(call.query.text("namespace", "default"), call.innerId))
    throw new AccessError(404, "service registration not found");
  call.setHeader("X-Nomad-Index", String(catalog.index()));
}
