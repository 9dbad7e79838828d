import { cg2 } from "@cgwarden/cg2";
import {
  type BackendProvider,
  InvalidInputError,
  type KernelPorts,
  type ManagedBackend,
  UnfitHostError,
} from "@cgwarden/core";
import { Serial } from "@cgwarden/core/util";
import type { Manager } from "./manager.ts";
import { enterScope, ownCgroup, type Scope, upTo } from "./scope.ts";

const DEFAULT_PARENT = "cgwarden.slice";
const SUFFIX = "-groups.scope";
/** A process is in one cgroup, so its moves take turns. */
const moves = new Serial();
/** By pid, the scope that has a process's groups. A child that was merely born in one may leave it. */
const scopesInUse = new Map<number, string>();

function scopeOf(parent: string): Scope {
  const name = typeof parent === "string" ? parent.replace(/\.slice$/, "") : "";
  if (!/^[\w:.]+(-[\w:.]+)*$/.test(name) || name.length > 200)
    throw new InvalidInputError("cgroup parent", parent, 'systemd needs the name of a slice, such as "myapp.slice"');
  return { unit: name + SUFFIX, slice: `${name}.slice` };
}

/** The groups are `cg2`'s, inside a scope that systemd has delegated and so leaves alone. */
export function backendOver(connect: (uid: number) => Promise<Manager>): BackendProvider<ManagedBackend> {
  async function enter(scope: Scope, ports: KernelPorts, mountPoint: string): Promise<string> {
    const own = ownCgroup(ports);
    const entered = upTo(scope.unit, own);
    if (entered !== undefined) return entered;
    // systemd would end the first scope as soon as it was empty.
    if (own.startsWith(`${scopesInUse.get(ports.processes.ownPid)}/`))
      throw new InvalidInputError(
        "cgroup parent",
        scope.slice,
        `this process is in ${own} already, and can be in only one scope`,
      );
    let manager: Manager | undefined;
    try {
      manager = await connect(ports.processes.ownUid);
      return await enterScope(manager, scope, ports, mountPoint);
    } catch (cause) {
      const remedy =
        "a user needs a login session or `loginctl enable-linger`, and the package dbus-user-session or its like";
      throw new UnfitHostError(
        "permission",
        `systemd gave no scope ${scope.unit}: ${(cause as Error).message}`,
        remedy,
        { cause },
      );
    } finally {
      manager?.close();
    }
  }

  return {
    async open(options) {
      const { ports, host, parent = DEFAULT_PARENT } = options;
      const scope = scopeOf(parent);
      const { unified } = host;
      if (!unified || host.hierarchies.some(({ controllers }) => controllers.includes("memory"))) {
        const remedy = "as root, use the default backend; or boot with systemd.unified_cgroup_hierarchy=1";
        throw new UnfitHostError("no-mount", "systemd delegates safely only on cgroup v2", remedy);
      }
      return moves.run(async () => {
        const path = await enter(scope, ports, unified.mountPoint);
        scopesInUse.set(ports.processes.ownPid, path);
        const ownDirectory = unified.mountPoint + path;
        const backend = await cg2.open({
          ...options,
          parent: "./groups.slice",
          host: { ...host, unified: { ...unified, ownDirectory } },
        });
        return Object.assign(backend, { parent });
      });
    },
  };
}
