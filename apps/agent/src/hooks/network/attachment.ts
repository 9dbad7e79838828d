import type { NetworkResource, Resolver, TaskGroup } from "@cgwarden/jobspec";
import { interpolate } from "@cgwarden/jobspec";
import { type CniNetwork, describeAbsence, pluginFolders, readNetworks } from "../../cni/installation.ts";
import type { NetworkConfig } from "../../config/network-settings.ts";
import { type Allocation, taskPorts } from "../../model/allocation.ts";
import { UserError } from "../../model/errors.ts";
import { groupOf } from "../../model/placed-task.ts";
import type { Attachment, PortMapping } from "./record.ts";

export const ADMIN_CHAIN = "NOMAD-ADMIN";

/** What the plugins are to do for an allocation. Nothing, for `mode = "none"`. */
export function planAttachment(
  allocation: Allocation,
  { Mode }: NetworkResource,
  config: NetworkConfig,
  resolve: Resolver,
): Attachment | undefined {
  if (Mode === "none") return undefined;
  return {
    network: Mode === "bridge" ? bridgeNetwork(config) : namedNetwork(Mode.slice("cni/".length), config),
    folders: pluginFolders(config),
    args: argumentsOf(allocation, resolve),
    portMappings: portMappings(allocation, config),
  };
}

/** With Nomad's names and lease folder, so that neither gives out an address that the other has. Loopback is up already. */
function bridgeNetwork({ bridgeName, bridgeSubnet, bridgeSubnetV6, hairpinMode }: NetworkConfig): CniNetwork {
  const ipam = {
    type: "host-local",
    ranges: [bridgeSubnet, ...(bridgeSubnetV6 ? [bridgeSubnetV6] : [])].map((subnet) => [{ subnet }]),
    routes: ["0.0.0.0/0", ...(bridgeSubnetV6 ? ["::/0"] : [])].map((dst) => ({ dst })),
    dataDir: "/var/run/cni",
  };
  return {
    name: "nomad",
    cniVersion: "0.4.0",
    plugins: [
      { type: "bridge", bridge: bridgeName, ipMasq: true, isGateway: true, forceAddress: true, hairpinMode, ipam },
      { type: "firewall", backend: "iptables", iptablesAdminChainName: ADMIN_CHAIN },
      { type: "portmap", capabilities: { portMappings: true }, snat: true },
    ],
  };
}

function namedNetwork(name: string, config: NetworkConfig): CniNetwork {
  const configured = readNetworks(config);
  const network = configured.networks.get(name);
  if (network) return network;
  throw new UserError(`cannot find the CNI network ${JSON.stringify(name)}: ${describeAbsence(config, configured)}`);
}

/** The job's, under Nomad's own. A plugin takes the whole list amiss if one pair has a `;` or a second `=`. */
function argumentsOf(allocation: Allocation, resolve: Resolver): string {
  const isPlain = (pair: readonly string[]): boolean => !/[;=\0]/.test(pair.join(""));
  const ofJob = (groupOf(allocation).Networks ?? [])
    .flatMap(({ CNI }) => Object.entries(CNI?.Args ?? {}))
    .map(([key, text]) => [key, interpolate(text, resolve)]);
  const broken = ofJob.find((pair) => /[;\0]/.test(pair.join("")));
  if (broken) throw new UserError(`the CNI argument ${JSON.stringify(broken[0])} cannot have a ";" in it`);
  const own = Object.entries({
    NOMAD_REGION: allocation.Job.Region,
    NOMAD_NAMESPACE: allocation.Namespace,
    NOMAD_JOB_ID: allocation.JobID,
    NOMAD_GROUP_NAME: allocation.TaskGroup,
    NOMAD_ALLOC_ID: allocation.ID,
  });
  const all = Object.fromEntries([["IgnoreUnknown", "true"], ...ofJob, ...own.filter(isPlain)]);
  return Object.entries(all)
    .map((pair) => pair.join("="))
    .join(";");
}

function portMappings(allocation: Allocation, { bindWildcard, hostNetworks }: NetworkConfig): PortMapping[] {
  const { Shared, Tasks } = allocation.AllocatedResources;
  const isWildcard = bindWildcard && Object.keys(hostNetworks).length === 0;
  const ofTasks = Object.entries(Tasks).filter(([name]) => joinsNetwork(groupOf(allocation), name));
  return [...(Shared.Ports ?? []), ...ofTasks.flatMap(([, resources]) => taskPorts(resources))].flatMap(
    ({ Value, To = 0, HostIP }) =>
      (["tcp", "udp"] as const).map((protocol) => ({
        hostPort: Value,
        containerPort: To > 0 ? To : Value,
        protocol,
        hostIP: isWildcard ? undefined : HostIP,
      })),
  );
}

/** A container with a `network_mode` stays out, and its engine publishes its ports. */
function joinsNetwork({ Tasks }: TaskGroup, task: string): boolean {
  return !Tasks.find(({ Name }) => Name === task)?.Config?.network_mode;
}
