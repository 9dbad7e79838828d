import type { BackendProvider, ManagedBackend } from "@cgwarden/core";
import { backendOver } from "./backend.ts";
import type { Bus } from "./manager.ts";

export type { Bus };

/** `systemd`, on the bus of your choice. */
export function systemdOn(bus: Bus | undefined): BackendProvider<ManagedBackend> {
  return backendOver(async (uid) => (await import("./dbus.ts")).connect(bus ?? (uid === 0 ? "system" : "user"), uid));
}

/** Moves this process into a delegated scope, and keeps the groups there. Root asks the system, and others their own manager. */
export const systemd: BackendProvider<ManagedBackend> = systemdOn(undefined);
