import { AccessError } from "../../model/access-error.ts";
import { VERSION } from "../../util/version.ts";
import { joinHostPort } from "../../wire/data-address.ts";
import { type ApiContext, type Call, type Route, Streamed } from "../route.ts";

export const agentRoutes: readonly Route[] = [
  { method: "GET", path: "agent/health", audience: "anyone", handle: ({ agent }) => health(agent) },
  { method: "GET", path: "agent/self", handle: ({ agent }) => describeSelf(agent) },
  { method: "GET", path: "metrics", audience: "scrapers", handle: metrics },
  { method: "GET", path: "regions", handle: ({ agent }) => [agent.node.Region] },
  { method: "GET", path: "status/leader", handle: ({ agent }) => (agent.scheduler ? endpointOf(agent) : "") },
];

/** The API listens only once the agent can run tasks. As in Nomad, a 500 has the same body. */
function health(agent: ApiContext): object {
  const problem = agent.problem();
  const client = { ok: problem === undefined, message: problem ?? "ok" };
  const report = agent.scheduler ? { client, server: { ok: true, message: "ok" } } : { client };
  if (problem !== undefined) throw new AccessError(500, JSON.stringify(report));
  return report;
}

function endpointOf({ listening }: ApiContext): string {
  return joinHostPort(listening.address, listening.port);
}

/** Settings are named one by one, so that no secret among them is ever sent. */
function describeSelf(agent: ApiContext): object {
  const { node, config, listening, cgroups } = agent;
  return {
    config: {
      NodeName: node.Name,
      Region: node.Region,
      Datacenter: node.Datacenter,
      DataDir: agent.dataDir,
      DevMode: agent.dev,
      BindAddr: listening.address,
      Ports: { HTTP: listening.port },
      LogLevel: config.logLevel,
      Client: { Enabled: true, Servers: config.client.servers, CgroupParent: node.cgroupParent ?? "" },
      Server: { Enabled: agent.scheduler !== undefined },
      UI: { Enabled: config.ui.enabled, ShowCLIHints: false },
      Version: { Version: VERSION },
    },
    member: {
      Name: `${node.Name}.${node.Region}`,
      Addr: listening.address,
      Port: listening.port,
      Status: "alive",
      Tags: { region: node.Region, dc: node.Datacenter },
    },
    stats: {
      // The stock `nomad check` takes these to mean a server, and asks no more than its count of peers.
      ...(agent.scheduler && { nomad: { server: "true", leader: "true" }, raft: { num_peers: "0" } }),
      client: {
        node_id: node.ID,
        known_servers: config.client.servers.join(","),
        num_allocations: String(agent.runner.list().length),
      },
      cgwarden: {
        version: VERSION,
        scheduler: agent.scheduler ? "local" : "servers",
        cgroups: cgroups ? `v${cgroups.version}` : "off",
        cgroup_parent: node.cgroupParent ?? "",
      },
      runtime: { "kernel.name": process.platform, arch: process.arch, version: `node ${process.version}` },
    },
  };
}

async function metrics({ agent, query }: Call): Promise<object> {
  const format = query.choice("format", ["json", "prometheus"]);
  const { collectMetrics, toJsonMetrics, sendPrometheus, PROMETHEUS_TYPE } = await import("../metrics/index.ts");
  const families = await collectMetrics(agent);
  if (format === "json") return toJsonMetrics(families);
  return new Streamed(PROMETHEUS_TYPE, (output) => sendPrometheus(families, output));
}
