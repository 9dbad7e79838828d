import { existsSync, readFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { UserError } from "../model/errors.ts";

const LOOPBACK = { address: "127.0.0.1", device: "lo" };
const ROUTES = "/proc/net/route";

/** Where tasks' ports are given out: on the named interface, or else on the one with the default route. */
export function chooseAddress(name: string | undefined, loopback: boolean): { address: string; device: string } {
  if (!name && loopback) return LOOPBACK;
  const interfaces = networkInterfaces();
  const device = name || defaultDevice();
  const addresses = (device && interfaces[device]) || [];
  const address = (addresses.find(({ family }) => family === "IPv4") ?? addresses[0])?.address;
  if (device && address) return { address, device };
  if (!name) return LOOPBACK;
  const known = Object.keys(interfaces).join(", ");
  throw new UserError(`network_interface "${name}" is down or has no address. These have one: ${known}.`);
}

function defaultDevice(): string | undefined {
  const routes = existsSync(ROUTES) ? readFileSync(ROUTES, "utf8") : "";
  return /^(\S+)\t00000000\t/m.exec(routes)?.[1];
}
