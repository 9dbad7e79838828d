import { type EventEmitter, once } from "node:events";
import { DBusError, Message, sessionBus, Variant } from "@jellybrick/dbus-next";
import { type Bus, type Manager, Refusal } from "./manager.ts";

const SYSTEMD = "org.freedesktop.systemd1";
/** D-Bus's own usual limit. */
const REPLY_PATIENCE_MS = 25_000;

function addressOf(bus: Bus, uid: number): string {
  const { DBUS_SYSTEM_BUS_ADDRESS, DBUS_SESSION_BUS_ADDRESS, XDG_RUNTIME_DIR } = process.env;
  if (bus === "system") return DBUS_SYSTEM_BUS_ADDRESS || "unix:path=/run/dbus/system_bus_socket";
  return DBUS_SESSION_BUS_ADDRESS || `unix:path=${XDG_RUNTIME_DIR || `/run/user/${uid}`}/bus`;
}

export function connect(bus: Bus, uid: number): Manager {
  const connection = sessionBus({ busAddress: addressOf(bus, uid), authMethods: ["EXTERNAL"] });
  const broken = new Promise<never>((_, reject) => (connection as EventEmitter).on("error", reject));
  broken.catch(() => {});

  async function call(
    path: string,
    iface: string,
    member: string,
    signature: string,
    body: unknown[],
  ): Promise<unknown> {
    const late = once(AbortSignal.timeout(REPLY_PATIENCE_MS), "abort").then(() => {
      throw new Error(`no answer to ${member} in ${REPLY_PATIENCE_MS / 1000} s`);
    });
    const message = new Message({ destination: SYSTEMD, path, interface: iface, member, signature, body });
    try {
      return (await Promise.race([connection.call(message), broken, late]))?.body[0];
    } catch (error) {
      throw error instanceof DBusError ? new Refusal(error.type, error.message) : error;
    }
  }
  const manage = (member: string, signature: string, ...body: unknown[]): Promise<unknown> =>
    call("/org/freedesktop/systemd1", `${SYSTEMD}.Manager`, member, signature, body);
  const unless = (type: string) => (error: unknown) => {
    if (error instanceof Refusal && error.type === `${SYSTEMD}.${type}`) return undefined;
    throw error;
  };

  return {
    async startScope(unit, slice, pid) {
      const properties = [
        ["Description", new Variant("s", "Control groups of cgwarden")],
        ["Slice", new Variant("s", slice)],
        ["Delegate", new Variant("b", true)],
        ["PIDs", new Variant("au", [pid])],
        // The default is a share of the host's, which would be a budget that nobody asked for.
        ["TasksMax", new Variant("t", 2n ** 64n - 1n)],
        ["CollectMode", new Variant("s", "inactive-or-failed")],
      ];
      const job = manage("StartTransientUnit", "ssa(sv)a(sa(sv))", unit, "fail", properties, []);
      return (await job.catch(unless("UnitExists"))) !== undefined;
    },
    attach: async (unit, below, pid) => void (await manage("AttachProcessesToUnit", "ssau", unit, below, [pid])),
    async cgroupOf(unit) {
      const path = (await manage("GetUnit", "s", unit).catch(unless("NoSuchUnit"))) as string | undefined;
      const get = async (kind: string, property: string): Promise<unknown> =>
        (
          (await call(path as string, "org.freedesktop.DBus.Properties", "Get", "ss", [
            `${SYSTEMD}.${kind}`,
            property,
          ])) as Variant
        ).value;
      return path && (await get("Unit", "ActiveState")) === "active"
        ? ((await get("Scope", "ControlGroup")) as string)
        : undefined;
    },
    close: () => connection.disconnect(),
  };
}
