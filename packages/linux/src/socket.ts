import { closeDescriptor } from "./descriptors.ts";
import { syscall } from "./syscall.ts";

const AF_UNIX = 1;
const SOCK_DGRAM = 2;
const SOCK_CLOEXEC = 0o2000000;
const MSG_DONTWAIT = 0x40;
const LONGEST_PATH_BYTES = 108;

/** Sends one datagram to a unix socket, without blocking. A leading `@` names an abstract one, as in `NOTIFY_SOCKET`. */
export function sendDatagram(path: string, message: string): void {
  const name = Buffer.from(path.replace(/^@/, "\0"));
  if (name.length > LONGEST_PATH_BYTES) {
    throw Object.assign(new Error(`ENAMETOOLONG: sendto '${path}'`), { code: "ENAMETOOLONG" });
  }
  const address = Buffer.concat([Buffer.from([AF_UNIX, 0]), name]);
  const bytes = Buffer.from(message);
  const descriptor = syscall("socket", AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  try {
    syscall("sendto", descriptor, bytes, bytes.length, MSG_DONTWAIT, address, address.length);
  } finally {
    closeDescriptor(descriptor);
  }
}
