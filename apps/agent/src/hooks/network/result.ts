import { isIPv4, isIPv6 } from "node:net";
import type { NetworkStatus } from "../../model/allocation.ts";

/** What a plugin answers to ADD. */
export interface CniResult {
  readonly interfaces?: readonly { readonly name?: string; readonly sandbox?: string }[] | null;
  readonly ips?: readonly { readonly address?: string; readonly interface?: number }[] | null;
  /** In place of `ips`, before version 0.3.0. */
  readonly ip4?: { readonly ip?: string };
  readonly ip6?: { readonly ip?: string };
  readonly dns?: Readonly<Partial<Record<"nameservers" | "search" | "options", readonly string[]>>> | null;
}

export const INTERFACE = "eth0";

/** As in Nomad: the addresses of the first interface, by name, that is inside and has one; else of any. */
export function statusOf({ interfaces, ips, ip4, ip6, dns }: CniResult): NetworkStatus {
  const listed: NonNullable<CniResult["ips"]> = ips ?? [{ address: ip4?.ip }, { address: ip6?.ip }];
  const found = listed
    .map(({ address = "", interface: index = -1 }) => {
      const { name = INTERFACE, sandbox } = interfaces?.[index] ?? { sandbox: "unnamed" };
      return { name, isInside: Boolean(sandbox), address: address.replace(/\/.*/, "") };
    })
    .filter(({ name, address }) => name !== "lo" && address !== "")
    .sort((one, other) => Number(other.isInside) - Number(one.isInside) || one.name.localeCompare(other.name));
  const InterfaceName = found[0]?.name ?? "";
  const first = (isOfFamily: (address: string) => boolean): string =>
    found.find(({ name, address }) => name === InterfaceName && isOfFamily(address))?.address ?? "";
  return {
    InterfaceName,
    Address: first(isIPv4) || first(isIPv6),
    AddressIPv6: first(isIPv6),
    DNS: dns?.nameservers?.length
      ? { Servers: dns.nameservers, Searches: dns.search ?? null, Options: dns.options ?? null }
      : null,
  };
}
