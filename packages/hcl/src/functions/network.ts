import { quote } from "../diagnostics.ts";
import { Failure } from "../values/failure.ts";
import { toBigInt } from "../values/number.ts";
import { asInteger, asNumber, asString, mismatch } from "../values/types.ts";
import { sequence, type Value } from "../values/value.ts";
import { costPerCharacter, type Functions, fixed, variadic } from "./define.ts";

interface Network {
  readonly start: bigint;
  readonly prefix: number;
  readonly bits: 32 | 128;
}

/** The URL parser checks an IPv6 address and writes it in its short form. */
function shortIpv6(address: string): string | undefined {
  const url = `http://[${address}]`;
  return /^[\da-f:.]+$/i.test(address) && URL.canParse(url) ? new URL(url).hostname.slice(1, -1) : undefined;
}

function toHex(address: string): string | undefined {
  const octets = /^\d{1,3}(\.\d{1,3}){3}$/.test(address) ? address.split(".").map(Number) : undefined;
  if (octets) return octets.every((octet) => octet < 256) ? Buffer.from(octets).toString("hex") : undefined;
  const halves = shortIpv6(address)?.split("::");
  const [head, tail = ""] = halves?.map((half) => half.replace(/(\w+):?/g, (_, group) => group.padStart(4, "0"))) ?? [];
  return head === undefined ? undefined : head + tail.padStart(32 - head.length, "0");
}

function parseNetwork(value: Value): Network {
  const [, address = "", prefix] = /^(.{2,45})\/(\d{1,3})$/.exec(asString(value)) ?? [];
  const hex = toHex(address);
  if (!hex || Number(prefix) > hex.length * 4)
    throw new Failure(`${quote(asString(value))} is not a network such as "10.0.0.0/16".`);
  const network = { start: BigInt(`0x${hex}`), prefix: Number(prefix), bits: hex.length === 8 ? 32 : 128 } as const;
  return { ...network, start: network.start - (network.start % sizeOf(network)) };
}

function sizeOf({ bits, prefix }: Network, extraBits = 0): bigint {
  if (extraBits < 0 || prefix + extraBits > bits)
    throw new Failure(`A /${prefix} network cannot take ${extraBits} more bits.`);
  return 1n << BigInt(bits - prefix - extraBits);
}

function formatAddress(address: bigint, { bits }: Network): string {
  const hex = address.toString(16).padStart(bits / 4, "0");
  return bits === 32 ? Buffer.from(hex, "hex").join(".") : (shortIpv6(hex.replace(/.{4}(?!$)/g, "$&:")) ?? "");
}

function addressAt(network: Network, offset: bigint): string {
  if (offset < 0n || offset >= sizeOf(network)) throw new Failure(`That does not fit in a /${network.prefix} network.`);
  return formatAddress(network.start + offset, network);
}

function whole(value: Value): bigint {
  const number = toBigInt(asNumber(value));
  if (number === undefined) throw mismatch("a whole number", value);
  return number;
}

function subnets(prefix: Value, ...sizes: Value[]): Value {
  const network = parseNetwork(prefix);
  let next = 0n;
  const items = sizes.map(asInteger).map((extraBits) => {
    const size = sizeOf(network, extraBits);
    const offset = ((next + size - 1n) / size) * size;
    next = offset + size;
    return `${addressAt(network, offset)}/${network.prefix + extraBits}`;
  });
  return sequence("list", items);
}

export const networkFunctions: Functions = {
  cidrhost: fixed((prefix, host) => {
    const network = parseNetwork(prefix);
    return addressAt(network, whole(host) < 0n ? sizeOf(network) + whole(host) : whole(host));
  }, costPerCharacter),
  cidrnetmask: fixed((prefix) => {
    const network = parseNetwork(prefix);
    return formatAddress((1n << BigInt(network.bits)) - sizeOf(network), network);
  }, costPerCharacter),
  cidrsubnet: fixed((prefix, extra, index) => {
    const network = parseNetwork(prefix);
    return `${addressAt(network, whole(index) * sizeOf(network, asInteger(extra)))}/${network.prefix + asInteger(extra)}`;
  }, costPerCharacter),
  cidrsubnets: variadic(1, subnets),
};
