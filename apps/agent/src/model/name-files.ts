// The text of /etc/hosts and /etc/resolv.conf for a task whose network is not the host's.

export const HOSTS = "/etc/hosts";
export const RESOLV_CONF = "/etc/resolv.conf";

export type DnsSettings = Readonly<Partial<Record<"Servers" | "Searches" | "Options", readonly string[] | null>>>;

export const LOOPBACK_HOSTS = "127.0.0.1 localhost\n::1 localhost ip6-localhost ip6-loopback\n";

export function setsDns({ Servers, Searches, Options }: DnsSettings): boolean {
  return [Servers, Searches, Options].some((list) => list?.length);
}

/** As in Nomad, each list that is given replaces its kind of line, and the others stay. */
export function withDns(base: string, { Servers, Searches, Options }: DnsSettings): string {
  const linesOf = (pattern: RegExp): string[] => base.split("\n").filter((line) => pattern.test(line));
  const lines = [
    ...(Servers?.length ? Servers.map((server) => `nameserver ${server}`) : linesOf(/^nameserver\s/)),
    ...(Searches?.length ? [`search ${Searches.join(" ")}`] : linesOf(/^(search|domain)\s/)),
    ...(Options?.length ? [`options ${Options.join(" ")}`] : linesOf(/^options\s/)),
  ];
  return lines.map((line) => `${line}\n`).join("");
}

/** A network with no address has its name on loopback. */
export function ownHostsLines(hostname: string, address: string, addressV6?: string): string {
  const addresses = new Set([address || "127.0.0.1", ...(addressV6 ? [addressV6] : [])]);
  return [...addresses].map((each) => `${each} ${hostname}\n`).join("");
}
