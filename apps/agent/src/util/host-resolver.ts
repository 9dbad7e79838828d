import { existsSync, readFileSync } from "node:fs";

const OF_HOST = "/etc/resolv.conf";
const UPSTREAM = "/run/systemd/resolve/resolv.conf";

export function readIfPresent(path: string): string {
  return existsSync(path) ? readFileSync(path, "utf8") : "";
}

/** If the host asks only systemd-resolved's stub, which no other namespace reaches: the file with the servers behind it. */
export function upstreamResolvConf(): string | undefined {
  const servers = readIfPresent(OF_HOST).match(/(?<=^nameserver\s+)\S+/gm);
  return servers?.join() === "127.0.0.53" && existsSync(UPSTREAM) ? UPSTREAM : undefined;
}

export function hostResolvConf(): string {
  return readIfPresent(upstreamResolvConf() ?? OF_HOST);
}
