import { networkInterfaces } from "node:os";
import { resolve } from "node:path";
import { type DeviceRule, InvalidInputError, parseCpuSet, parseDeviceRule } from "@cgwarden/core";
import { type Data, formatNumber, isNumber } from "@cgwarden/hcl";
import { parseDuration, quote, suggest } from "@cgwarden/hcl/internal";
import { parseCapability } from "@cgwarden/jobspec/internal";

export type Reader<T> = (data: Data) => T;

/** Completes the sentence "The setting ...". */
export class BadSetting extends Error {}

const MAX_PORT = 65_535;
const RPC_PORT = 4647;

export function text(data: Data): string {
  if (data.kind !== "scalar")
    throw new BadSetting(`takes one value, not a ${data.kind === "list" ? "list" : "block"}.`);
  return isNumber(data.value) ? formatNumber(data.value) : `${data.value ?? ""}`;
}

export function bool(data: Data): boolean {
  const word = text(data);
  if (/^(true|t|1|false|f|0)$/i.test(word)) return /^[t1]/i.test(word);
  throw new BadSetting(`must be true or false, not ${quote(word)}.`);
}

export function count(data: Data, most = Number.MAX_SAFE_INTEGER): number {
  const digits = text(data).trim();
  if (/^\d+$/.test(digits) && Number(digits) <= most) return Number(digits);
  throw new BadSetting(`must be a whole number${most === MAX_PORT ? ` up to ${most}` : ""}, not ${quote(digits)}.`);
}

export function port(data: Data): number {
  return count(data, MAX_PORT);
}

export function milliseconds(data: Data): number {
  const nanos = parseDuration(text(data) || "0");
  if (nanos === undefined || nanos < 0)
    throw new BadSetting(`must be a duration such as "30s", not ${quote(text(data))}.`);
  return nanos / 1e6;
}

export function path(data: Data): string {
  return text(data) && resolve(text(data));
}

export function oneOf<const T extends string>(...allowed: T[]): Reader<T> {
  return (data) => {
    const found = allowed.find((word) => word === text(data).toLowerCase());
    if (found !== undefined) return found;
    throw new BadSetting(
      `must be one of ${allowed.join(", ")}, not ${quote(text(data))}.${suggest(text(data), allowed)}`,
    );
  };
}

export function listOf<T>(read: Reader<T>): Reader<T[]> {
  return (data) => {
    if (data.kind !== "list") throw new BadSetting('must be a list, such as ["a", "b"].');
    return data.items.map((item) => read(item));
  };
}

/** A block may be written once, or several times as a list. */
export function occurrences(data: Data): readonly Data[] {
  return data.kind === "list" ? data.items : [data];
}

export function mapOf<T>(read: Reader<T>): Reader<Record<string, T>> {
  return (data) => {
    const members = occurrences(data).flatMap((record) => {
      if (record.kind !== "record") throw new BadSetting("must be a block of keys and values.");
      return record.members;
    });
    return Object.fromEntries(members.map(({ key, value }) => [key, read(value)]));
  };
}

export const textMap: Reader<Record<string, string>> = mapOf(text);

export function variablePattern(data: Data): string {
  const pattern = text(data);
  if (/^[\w~/-]*[\w~/*-]$/.test(pattern)) return pattern;
  throw new BadSetting(`has ${JSON.stringify(pattern)}, which is neither a variable's path nor its start and a "*".`);
}

function checkedByCore<T>(parse: () => T): T {
  try {
    return parse();
  } catch (error) {
    throw error instanceof InvalidInputError ? new BadSetting(`is wrong: ${error.message}`) : error;
  }
}

export function coreList(data: Data): string {
  checkedByCore(() => parseCpuSet(text(data)));
  return text(data);
}

export function deviceRule(data: Data): DeviceRule {
  return checkedByCore(() => parseDeviceRule(text(data)));
}

export function capability(data: Data): string {
  const name = parseCapability(text(data));
  if (name === undefined) throw new BadSetting(`names ${quote(text(data))}, which is not a Linux capability.`);
  return name;
}

export function capabilityList(data: Data): string[] {
  const names = text(data)
    .split(",")
    .filter((name) => name.trim() !== "");
  return names.map((value) => capability({ ...data, kind: "scalar", value }));
}

export function oomScore(data: Data): number {
  const digits = text(data).trim();
  if (/^-?\d+$/.test(digits) && Math.abs(Number(digits)) <= 1000) return Number(digits);
  throw new BadSetting(`must be a whole number from -1000 to 1000, not ${quote(digits)}.`);
}

export function endpoint(data: Data): string {
  if (/^$|^(unix|tcp|https?):\/\/./.test(text(data))) return text(data);
  throw new BadSetting(`must be like "unix:///run/docker.sock" or "tcp://127.0.0.1:2376", not ${quote(text(data))}.`);
}

export function sockets(data: Data): Record<string, string>[] {
  return occurrences(data).map(textMap);
}

export function portList(data: Data): number[] {
  const ports = new Set<number>();
  for (const part of new Set(text(data).split(",", 1000))) {
    const [, first, last = first] = /^\s*(\d+)\s*(?:-\s*(\d+)\s*)?$/.exec(part) ?? [];
    if (part.trim() !== "" && !(Number(first) <= Number(last) && Number(last) <= MAX_PORT)) {
      throw new BadSetting(`must be a list such as "22,8000-8080", and ${quote(part)} is not a port or a range.`);
    }
    for (let each = Number(first); each <= Number(last); each++) ports.add(each);
  }
  return [...ports].sort((a, b) => a - b);
}

export function serverAddress(data: Data): string {
  const address = literal(data).trim();
  if (/\b(provider|exec)=/.test(address))
    throw new BadSetting("cannot discover servers through a cloud provider or a command. List their addresses.");
  if (/^[\da-f]*:[\da-f]*:[\da-f:.]*$/i.test(address)) return `[${address}]:${RPC_PORT}`;
  const [, host, given = RPC_PORT] = /^([\w.-]+|\[[\w:.%]+\])(?::(\d+))?$/.exec(address) ?? [];
  if (!host || Number(given) > MAX_PORT)
    throw new BadSetting(`takes addresses such as "10.0.0.1:4647", not ${quote(address)}.`);
  return `${host}:${given}`;
}

/** Text where Nomad would also take a go-sockaddr template. */
export function literal(data: Data): string {
  if (text(data).includes("{{")) throw new BadSetting("cannot be a template. Write the value out.");
  return text(data);
}

const PRIVATE_ADDRESS = /^(10\.|192\.168\.|172\.(1[6-9]|2\d|3[01])\.|100\.(6[4-9]|[7-9]\d|1[01]\d|12[0-7])\.)/;

/** With spaces between. */
export function listenAddresses(data: Data): string {
  const each = text(data).match(/\{\{.*?\}\}|\S+/g) ?? [];
  return [...new Set(each.map((value) => listenAddress({ ...data, kind: "scalar", value })))].join(" ");
}

/** The port is optional. */
export function advertisedAddress(data: Data): { host: string; port?: number } | undefined {
  const [, value = text(data), given] = /^\s*([^:]*|\[.*\]|.*\}\}):(\d+)\s*$/.exec(text(data)) ?? [];
  const host = listenAddress({ ...data, kind: "scalar", value });
  return host ? { host, ...(given && { port: port({ ...data, kind: "scalar", value: given }) }) } : undefined;
}

/** An address, or one of the two go-sockaddr templates that most files use. */
export function listenAddress(data: Data): string {
  const written = text(data).trim();
  const [matched, name] = /^\{\{\s*(?:GetPrivateIP|GetInterfaceIP\s+["`]([^"`]+)["`])\s*\}\}$/.exec(written) ?? [];
  if (!matched) {
    if (/^[\w.:%-]*$|^\[[\w.:%]+\]$/.test(written)) return written.replace(/[[\]]/g, "");
    throw new BadSetting(
      `takes one address, {{ GetPrivateIP }} or {{ GetInterfaceIP "name" }}, not ${quote(written)}.`,
    );
  }
  const found = Object.entries(networkInterfaces())
    .flatMap(([device, addresses = []]) => (name === undefined || device === name ? addresses : []))
    .filter(({ family, address }) => family === "IPv4" && (name !== undefined || PRIVATE_ADDRESS.test(address)));
  if (found.length === 0 || (name === undefined && found.length > 1)) {
    throw new BadSetting(
      `needs one IPv4 address for ${written}, and this host has ${found.length}. Write the address out.`,
    );
  }
  return found[0]?.address ?? "";
}

/** An address as it is written, but for a template in the place of its host. */
export function hostAndPort(data: Data): string {
  return text(data)
    .trim()
    .replace(/\{\{.*\}\}/, (value) => listenAddress({ ...data, kind: "scalar", value }));
}

export function httpUrl(data: Data): string {
  const url = text(data);
  if (/^https?:\/\//.test(url) && URL.canParse(url)) return url;
  throw new BadSetting(`must be an http:// or https:// address, not ${quote(url)}.`);
}

/** Blocks such as `example`, each with some of `keys`. `field` gives an absent one as empty text. */
export function namedBlocks<T>(
  data: Data,
  example: string,
  keys: readonly string[],
  read: (field: (key: string) => Data, name: string) => T,
): Record<string, T> {
  const named = occurrences(data).flatMap((record) => {
    const isNamed = record.kind === "record" && record.members.every(({ value }) => value.kind !== "scalar");
    if (!isNamed) throw new BadSetting(`needs a name, as in ${example} { ... }.`);
    return record.members;
  });
  const entries = named.map(({ key: name, value: block }) => {
    const fields = textMap(block);
    const unknown = Object.keys(fields).find((key) => !keys.includes(key));
    if (unknown !== undefined) throw new BadSetting(`has no setting ${quote(unknown)}.${suggest(unknown, keys)}`);
    return [name, read((key) => ({ ...block, kind: "scalar", value: fields[key] ?? "" }), name)];
  });
  return Object.fromEntries(entries);
}
