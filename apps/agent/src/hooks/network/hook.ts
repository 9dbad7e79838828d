import { existsSync } from "node:fs";
import { basename } from "node:path";
import type { NetworkResource } from "@cgwarden/jobspec";
import type { NetworkStatus } from "../../model/allocation.ts";
import { UserError } from "../../model/errors.ts";
import { setsDns } from "../../model/name-files.ts";
import { ownNetworkOf } from "../../model/networks.ts";
import { groupOf } from "../../model/placed-task.ts";
import type { FeatureContext } from "../../ports/feature-context.ts";
import type { Additions, Hook, SharedScope } from "../../ports/hook.ts";
import { planAttachment } from "./attachment.ts";
import { type Names, nameFiles, readNames } from "./names.ts";
import { type NetworkHost, Networks, thisHost } from "./networks.ts";
import { NetworkRecord } from "./record.ts";
import { statusOf } from "./result.ts";

type Context = Pick<FeatureContext, "config" | "stateDir" | "isRoot">;

export function loadNetworkHook(context: Context, host: NetworkHost = thisHost()): (scope: SharedScope) => Hook {
  const networks = new Networks(context.config.client.network, host);
  return (scope) => createHook(context, networks, scope);
}

/** Gives an allocation its network namespace, and the files that go with its `hostname` and `dns`. */
function createHook({ config, stateDir, isRoot }: Context, networks: Networks, scope: SharedScope): Hook {
  const group = groupOf(scope.allocation);
  const written = group.Networks?.[0] as NetworkResource;
  const isOwn = ownNetworkOf(group) !== undefined;
  const record = new NetworkRecord(stateDir, scope.allocation.ID);
  const tell = (DisplayMessage: string): void => scope.emit({ Type: "Network", DisplayMessage, Details: {} });
  const status = (): NetworkStatus | undefined => record.state?.result && statusOf(record.state.result);

  /** A task that sees the host's files can be given no resolv.conf. */
  function checkDnsApplies({ dns }: Names): void {
    const folders = scope.taskFolders();
    const without = folders.filter(({ isolated, anyUser }) => !isolated && !anyUser).map(({ task }) => task);
    if (!setsDns(dns) || without.length === 0) return;
    const problem = "dns does not apply to a raw_exec task, which reads the host's /etc/resolv.conf";
    if (without.length === folders.length) throw new UserError(`${problem}; use exec or a container`);
    if (!scope.hasRun()) tell(`${problem}: ${without.join(", ")}`);
  }

  async function make(signal: AbortSignal): Promise<void> {
    if (!isRoot) throw new UserError(`the network mode "${written.Mode}" needs an agent that runs as root`);
    const attachment = planAttachment(scope.allocation, written, config.client.network, scope.variables());
    if (record.state) await networks.remove(record, tell);
    signal.throwIfAborted();
    await networks.make(record, attachment, { isBridge: written.Mode === "bridge", signal });
  }

  function additions(names: Names): Additions {
    const found = status();
    const mounts = [...nameFiles(names, found)].map(([target, text]) => {
      const source = record.pathOf(basename(target));
      if (!existsSync(source)) record.write(basename(target), text());
      return { source, target, readOnly: true };
    });
    if (!isOwn) return { mounts };
    if (found) scope.reportNetwork(found);
    const network = {
      namespacePath: networks.pathOf(record),
      address: found?.Address ?? "",
      addressV6: found?.AddressIPv6 || undefined,
      interfaceName: found?.InterfaceName || undefined,
      hostname: names.hostname,
    };
    return { mounts, network };
  }

  return {
    async prestart(_earlier, signal) {
      const names = readNames(written, scope.variables());
      checkDnsApplies(names);
      if (isOwn && !networks.isWhole(record)) await make(signal);
      return additions(names);
    },
    async restore() {
      return isOwn && !networks.isWhole(record) ? {} : additions(readNames(written, scope.variables()));
    },
    async stop() {
      if (isOwn && isRoot) await networks.remove(record, tell);
      else record.remove();
    },
  };
}
