import { isIP } from "node:net";
import { interpolate, type NetworkResource, type Resolver } from "@cgwarden/jobspec";
import type { NetworkStatus } from "../../model/allocation.ts";
import { UserError } from "../../model/errors.ts";
import {
  type DnsSettings,
  HOSTS,
  LOOPBACK_HOSTS,
  ownHostsLines,
  RESOLV_CONF,
  setsDns,
  withDns,
} from "../../model/name-files.ts";
import { hostResolvConf, readIfPresent } from "../../util/host-resolver.ts";

/** A network's `hostname` and `dns`, filled in and checked. */
export interface Names {
  readonly hostname: string | undefined;
  readonly dns: DnsSettings;
}

/** The kernel takes no longer one. */
const LONGEST_HOSTNAME = 64;

export function readNames({ Hostname, DNS }: NetworkResource, resolve: Resolver): Names {
  const hostname = Hostname ? interpolate(Hostname, resolve) : undefined;
  if (
    hostname !== undefined &&
    !(/^[\w-]{1,63}(\.[\w-]{1,63})*\.?$/.test(hostname) && hostname.length <= LONGEST_HOSTNAME)
  )
    throw new UserError(
      `the hostname ${JSON.stringify(hostname)} is no DNS name of up to ${LONGEST_HOSTNAME} characters`,
    );
  const list = (key: keyof DnsSettings, what: string, isValid: (text: string) => unknown): string[] => {
    const texts = ((DNS as DnsSettings | null)?.[key] ?? []).map((text) => interpolate(text, resolve));
    const bad = texts.find((text) => !isValid(text));
    if (bad === undefined) return texts;
    throw new UserError(`dns { ${key.toLowerCase()} } takes ${what}, not ${JSON.stringify(bad)}`);
  };
  const isLine = (text: string): boolean => !/\p{Cc}/u.test(text);
  return {
    hostname,
    dns: {
      Servers: list("Servers", "IP addresses", isIP),
      Searches: list("Searches", "domains", isLine),
      Options: list("Options", "options of resolv.conf", isLine),
    },
  };
}

/** By the path in a task, the files that must differ from the host's or the engine's. The job's `dns` wins over a plugin's. */
export function nameFiles({ hostname, dns }: Names, status: NetworkStatus | undefined): Map<string, () => string> {
  const files = new Map<string, () => string>();
  const settings = setsDns(dns) ? dns : status?.DNS;
  if (settings) files.set(RESOLV_CONF, () => withDns(hostResolvConf(), settings));
  if (hostname) {
    const own = ownHostsLines(hostname, status?.Address ?? "", status?.AddressIPv6);
    files.set(HOSTS, () => `${own}${readIfPresent(HOSTS) || LOOPBACK_HOSTS}`);
  }
  return files;
}
