import { isIPv6 } from "node:net";
import type { HttpConfig } from "../config/agent-config.ts";
import { isLoopback } from "./addresses.ts";

const WILDCARDS = ["0.0.0.0", "::"];

export function joinHostPort(host: string, port: number): string {
  return `${isIPv6(host) ? `[${host}]` : host}:${port}`;
}

/** Whether migrating data needs a listener of its own: the API is on loopback only because nobody has said otherwise. */
export function needsDataListener(http: HttpConfig, nodeAddress: string): boolean {
  return !http.isAddressGiven && http.address !== nodeAddress && isLoopback(http.address);
}

/** Where other nodes can fetch migrating data, or "" where the config leaves no way in. */
export function dataAddress(http: HttpConfig, nodeAddress: string): string {
  const bound = http.address.split(" ");
  const isOnNodeAddress =
    needsDataListener(http, nodeAddress) || bound.some((it) => it === nodeAddress || WILDCARDS.includes(it));
  const host = http.advertise?.host ?? (isOnNodeAddress ? nodeAddress : bound.find((it) => !isLoopback(it)));
  const port = http.advertise?.port ?? http.port;
  return host && port ? joinHostPort(host, port) : "";
}
