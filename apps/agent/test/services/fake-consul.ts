import { json } from "node:stream/consumers";
import { serve } from "./support.ts";

/** A Consul agent that runs no checks. `consul.nomad.ts` holds the same cases to a real one. */
export async function fakeConsul(tls = undefined) {
  const consul = {
    services: new Map(),
    checks: new Map(),
    requests: [],
    servers: [],
    /** A status to answer with, or `hang`. */
    fault: undefined,
    names: () => [...consul.services.values()].map(({ Service }) => Service).sort(),
    setChecks(Status, Output) {
      for (const each of consul.checks.values()) Object.assign(each, { Status, Output });
    },
  };
  const dropChecks = (id, kept = []) => {
    for (const [CheckID, { ServiceID }] of consul.checks)
      if (ServiceID === id && !kept.includes(CheckID)) consul.checks.delete(CheckID);
  };
  const routes = {
    "agent/self": () => ({ Config: { Version: "1.20.1", Datacenter: "dc1", NodeName: "c1", Server: false } }),
    "agent/services": () => Object.fromEntries(consul.services),
    "agent/checks": () => Object.fromEntries(consul.checks),
    "agent/service/register"(_id, { Name, Checks, ...rest }) {
      consul.services.set(rest.ID, { Service: Name, Weights: { Passing: 1, Warning: 1 }, ...rest });
      dropChecks(
        rest.ID,
        Checks.map(({ CheckID }) => CheckID),
      );
      for (const each of Checks) {
        const { Status = each.Status ?? "critical", Output = "" } = consul.checks.get(each.CheckID) ?? {};
        consul.checks.set(each.CheckID, { ...each, ServiceID: rest.ID, Status, Output });
      }
    },
    "agent/service/deregister/"(id) {
      dropChecks(id);
      if (!consul.services.delete(id)) throw new Error(`Unknown service ID "${id}"`);
    },
    "agent/check/update/": (id, state) => void Object.assign(consul.checks.get(id), state),
    "catalog/datacenters": () => ["dc1"],
    "catalog/service/": (name) => (name === "nomad" ? consul.servers : []),
  };
  const server = await serve(async (request, reply) => {
    const path = new URL(request.url, "http://consul").pathname.slice("/v1/".length);
    const body = await json(request).catch(() => undefined);
    consul.requests.push({ path, url: request.url, token: request.headers["x-consul-token"] });
    if (consul.fault === "hang") return;
    if (consul.fault)
      return reply.writeHead(consul.fault).end(consul.fault === 403 ? "Permission denied" : "No cluster leader");
    const route = Object.keys(routes).find((name) => name === path || (name.endsWith("/") && path.startsWith(name)));
    try {
      reply.end(JSON.stringify(routes[route](decodeURIComponent(path.slice(route.length)), body)));
    } catch (error) {
      reply.writeHead(404).end(error.message);
    }
  }, tls);
  return Object.assign(consul, { address: `127.0.0.1:${server.port}` });
}
