import { closeSync, readSync, writeSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { syscall } from "@cgwarden/linux";

export interface Endpoint {
  /** IPv4, or `::1`. */
  readonly address: string;
  readonly port: number;
}

export interface SocketOwner {
  readonly uid: number;
  readonly inode: number;
}

const TCP_ESTABLISHED = 1;
const AF = { inet: 2, inet6: 10, netlink: 16 } as const;
const NETLINK_SOCK_DIAG = 4;
const SOCK_DIAG_BY_FAMILY = 20;
const IPPROTO_TCP = 6;
const NLM_F_REQUEST = 1;
const SOCK_DGRAM_NONBLOCK_CLOEXEC = 0o2004002;

/** Who made the established TCP socket on this host that goes `from` one endpoint `to` the other. */
export async function findSocketOwner(from: Endpoint, to: Endpoint): Promise<SocketOwner | undefined> {
  const answer = askKernel(from, to);
  if (answer) return answer;
  for (const table of ["tcp", "tcp6"]) {
    const owner = findInTable(await readFile(`/proc/self/net/${table}`, "latin1").catch(() => ""), from, to);
    if (owner) return owner;
  }
  return undefined;
}

/** One lookup by sock_diag(7). The tables in procfs take 6 ms to read even when empty, but need no kernel module. */
function askKernel(from: Endpoint, to: Endpoint): SocketOwner | undefined {
  // An nlmsghdr, then an inet_diag_req_v2.
  const request = Buffer.alloc(72);
  request.writeUInt32LE(request.length, 0);
  request.writeUInt16LE(SOCK_DIAG_BY_FAMILY, 4);
  request.writeUInt16LE(NLM_F_REQUEST, 6);
  request.set([from.address === "::1" ? AF.inet6 : AF.inet, IPPROTO_TCP], 16);
  request.writeUInt32LE(1 << TCP_ESTABLISHED, 20);
  request.writeUInt16BE(from.port, 24);
  request.writeUInt16BE(to.port, 26);
  request.set(addressBytes(from.address), 28);
  request.set(addressBytes(to.address), 44);
  request.fill(0xff, 64);

  // An nlmsghdr, then an inet_diag_msg.
  const reply = Buffer.alloc(1024);
  let descriptor: number | undefined;
  try {
    descriptor = syscall("socket", AF.netlink, SOCK_DGRAM_NONBLOCK_CLOEXEC, NETLINK_SOCK_DIAG);
    writeSync(descriptor, request);
    readSync(descriptor, reply, 0, reply.length, null);
  } catch {
    return undefined;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
  // With no such connection, the kernel answers with an error, or with a listener on that port.
  if (reply.readUInt16LE(4) !== SOCK_DIAG_BY_FAMILY || reply[17] !== TCP_ESTABLISHED) return undefined;
  return { uid: reply.readUInt32LE(80), inode: reply.readUInt32LE(84) };
}

/** `table` is the text of `/proc/net/tcp` or `tcp6`. */
export function findInTable(table: string, from: Endpoint, to: Endpoint): SocketOwner | undefined {
  const [local, remote] = [spellings(from), spellings(to)];
  for (const line of table.split("\n")) {
    const [, source = "", destination = "", state, , , , uid, , inode] = line.trim().split(/\s+/);
    if (Number(state) === TCP_ESTABLISHED && local.includes(source) && remote.includes(destination)) {
      return { uid: Number(uid), inode: Number(inode) };
    }
  }
  return undefined;
}

/** An IPv6 socket may hold an IPv4 address. */
function spellings({ address, port }: Endpoint): string[] {
  const host = addressBytes(address).swap32().toString("hex");
  const endpoint = `${host}:${port.toString(16).padStart(4, "0")}`.toUpperCase();
  return address === "::1" ? [endpoint] : [endpoint, `0000000000000000FFFF0000${endpoint}`];
}

function addressBytes(address: string): Buffer {
  return address === "::1" ? Buffer.alloc(16).fill(1, 15) : Buffer.from(address.split(".").map(Number));
}
