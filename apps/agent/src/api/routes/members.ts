import { VERSION } from "../../util/version.ts";
import { joinHostPort } from "../../wire/data-address.ts";
import type { Call } from "../route.ts";
import { schedulerOf } from "./lookup.ts";

/** An agent that places its own work is its region's one server. */
export function members(call: Call): object {
  schedulerOf(call);
  const { node, listening } = call.agent;
  const { Name, Region: region, Datacenter: dc } = node;
  const Tags = { id: node.ID, role: "nomad", region, dc, build: VERSION, port: String(listening.port) };
  const member = { Name: `${Name}.${region}`, Addr: listening.address, Port: listening.port, Status: "alive", Tags };
  return { ServerName: Name, ServerRegion: region, ServerDC: dc, Members: [member] };
}

export function peers(call: Call): string[] {
  schedulerOf(call);
  return [joinHostPort(call.agent.listening.address, call.agent.listening.port)];
}

/** The servers that this node is configured to take its work from. */
export function servers(call: Call): readonly string[] {
  return call.agent.scheduler ? peers(call) : call.agent.config.client.servers;
}
