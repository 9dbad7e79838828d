import { isIPv6 } from "node:net";
import type { AllocatedPort } from "../../model/allocation.ts";
import { UserError } from "../../model/errors.ts";
import type { SharedNetwork } from "../../ports/hook.ts";
import type { DriverNetwork } from "../../ports/task-host.ts";

export interface Networks {
  readonly ports: readonly AllocatedPort[];
  /** For a service with no port. */
  readonly hostAddress: string | undefined;
  readonly shared?: SharedNetwork | undefined;
  readonly driver?: DriverNetwork | undefined;
}

/** As in Nomad, `host` is empty where the job gives no way to tell it, and `port` is 0 where it names none. */
export interface Endpoint {
  readonly host: string;
  readonly port: number;
}

/** `label` is a port's label or a number. `custom` is the service's `address`. */
export function findEndpoint(mode: string, label: string, custom: string, networks: Networks): Endpoint {
  const { ports, hostAddress = "", shared, driver } = networks;
  const named = ports.find(({ Label }) => Label === label);
  const inside = named && (named.To && named.To > 0 ? named.To : named.Value);
  const portOr = (known: number | undefined): number => (label === "" ? 0 : (known ?? numberIn(label, ports)));
  if (mode === "auto" && custom) return { host: custom, port: portOr(named?.Value) };
  if (mode === "driver" || (mode === "auto" && driver?.autoAdvertise)) {
    if (!driver) throw new UserError('address_mode = "driver" needs a container, or a bridge or CNI network');
    const mapped = driver.portMap && Object.hasOwn(driver.portMap, label) ? driver.portMap[label] : undefined;
    return { host: driver.address, port: portOr(mapped ?? inside) };
  }
  if (mode === "alloc" || mode === "alloc_ipv6") {
    const host = mode === "alloc" ? shared?.address : shared?.addressV6;
    if (!host) throw new UserError(`address_mode = "${mode}" needs a bridge or CNI network that gives such an address`);
    return { host, port: portOr(inside) };
  }
  return { host: label === "" ? hostAddress : (named?.HostIP ?? ""), port: portOr(named?.Value) };
}

function numberIn(label: string, ports: readonly AllocatedPort[]): number {
  if (/^\d{1,5}$/.test(label) && Number(label) > 0 && Number(label) < 2 ** 16) return Number(label);
  const known = ports.map(({ Label }) => JSON.stringify(Label)).join(", ") || "none";
  throw new UserError(
    `the port ${JSON.stringify(label)} is neither a number nor one of the network block's (${known})`,
  );
}

export function hostAndPort({ host, port }: Endpoint): string {
  return `${isIPv6(host) ? `[${host}]` : host}:${port}`;
}
