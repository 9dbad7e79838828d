import type { KernelPorts } from "@cgwarden/core";
import { retry } from "@cgwarden/core/util";
import { type Manager, Refusal } from "./manager.ts";

export interface Scope {
  readonly unit: string;
  readonly slice: string;
}

/** Where `cg2` keeps the processes of a cgroup that it builds in. */
const LEAF = "/cgwarden.scope";
const PATIENCE_MS = 10_000;

/** The path of this process's v2 cgroup. */
export function ownCgroup({ files }: KernelPorts): string {
  return /^0::(.*)$/m.exec(files.read("/proc/self/cgroup"))?.[1] ?? "";
}

/** The part of `path` that ends with `unit`, if it leads through that. */
export function upTo(unit: string, path: string): string | undefined {
  const at = `${path}/`.indexOf(`/${unit}/`);
  return at < 0 ? undefined : path.slice(0, at + unit.length + 1);
}

/** Starts the scope with this process in it, or joins the one that another process has started. Returns its cgroup. */
export async function enterScope(
  manager: Manager,
  { unit, slice }: Scope,
  ports: KernelPorts,
  mountPoint: string,
): Promise<string> {
  const { ownPid } = ports.processes;
  let refusal: Refusal | undefined;
  let cgroup: string | undefined;
  const attempt = async (): Promise<boolean> => {
    cgroup = await manager.cgroupOf(unit);
    if (cgroup === undefined) await manager.startScope(unit, slice, ownPid);
    else if (upTo(unit, ownCgroup(ports)) === cgroup) return true;
    else {
      // It may be ending, or its first process may be moving to the leaf.
      await manager
        .attach(unit, ports.files.exists(mountPoint + cgroup + LEAF) ? LEAF : "", ownPid)
        .catch((error: unknown) => {
          if (!(error instanceof Refusal)) throw error;
          refusal = error;
        });
    }
    return false;
  };
  if (await retry(ports.clock, attempt, PATIENCE_MS)) return cgroup as string;
  throw refusal ?? new Error(`it did not start in ${PATIENCE_MS / 1000} s; journalctl may say why`);
}
