import type { Diagnostic } from "@cgwarden/hcl";
import { quote, suggest } from "@cgwarden/hcl/internal";
import { DRIVERS, isSupportedDriver, UNSUPPORTED_SETTINGS } from "../driver/read.ts";
import type { Job, NetworkResource, Task, TaskGroup } from "../job.ts";
import { Problems, placeOf } from "../problems.ts";
import { parseTemplate } from "../runtime/template.ts";
import { type Fields, isEmpty, isFields } from "../schema/fields.ts";
import { Reporter } from "./reporter.ts";

export interface SupportOptions {
  /** Judge only an allocation of this group that Nomad's servers placed. They see to `periodic` and the like. */
  readonly group?: TaskGroup;
}

type BlockNames = Readonly<Record<string, string>>;

const SERVER_BLOCKS: BlockNames = {
  Periodic: "periodic",
  ParameterizedJob: "parameterized",
  Multiregion: "multiregion",
};
const GROUP_BLOCKS: BlockNames = { Services: "service" };
const TASK_BLOCKS: BlockNames = {
  Services: "service",
  Artifacts: "artifact",
  Vault: "vault",
  Consul: "consul",
  Secrets: "secret",
  VolumeMounts: "volume_mount",
  DispatchPayload: "dispatch_payload",
  CSIPluginConfig: "csi_plugin",
  Identities: "identity",
  Actions: "action",
  Schedule: "schedule",
};

/** Each feature of a job that cgwarden cannot run, by name. */
export function findUnsupported(job: Job, { group: placed }: SupportOptions = {}): Diagnostic[] {
  const problems = new Problems();
  const reporter = new Reporter(problems, job);
  if (!placed) refuseBlocks(job, SERVER_BLOCKS, reporter);
  for (const group of placed ? [placed] : job.TaskGroups) {
    const inGroup = reporter.within("group", group);
    checkGroup(group, inGroup);
    if (!placed) refuseBlocks(group, { Scaling: "scaling" }, inGroup);
    for (const task of group.Tasks) {
      checkTask(task, inGroup.within("task", task));
      if (!placed) refuseBlocks(task, { ScalingPolicies: "scaling" }, inGroup.within("task", task));
    }
  }
  return problems.list();
}

function refuse(object: object, field: string | undefined, feature: string, reporter: Reporter, advice = ""): void {
  reporter.report(object, field, `${feature} is not supported.${advice}`);
}

function refuseBlocks(owner: object, names: BlockNames, reporter: Reporter): void {
  for (const [field, name] of Object.entries(names)) {
    for (const block of [(owner as Fields)[field]].flat()) {
      if (isFields(block)) refuse(block, undefined, `the ${quote(name)} block`, reporter);
    }
  }
}

function checkGroup(group: TaskGroup, reporter: Reporter): void {
  refuseBlocks(group, GROUP_BLOCKS, reporter);
  for (const volume of Object.values(group.Volumes ?? {})) refuse(volume, undefined, 'the "volume" block', reporter);
  // Servers may give every group a consul block that asks for nothing.
  const { Consul } = group;
  if (Consul && (Consul.Namespace || Consul.Partition || placeOf(Consul)))
    refuseBlocks(group, { Consul: "consul" }, reporter);
  for (const network of group.Networks ?? []) checkNetwork(network, reporter);
}

function checkNetwork(network: NetworkResource, reporter: Reporter): void {
  const { Mode } = network;
  if (Mode && Mode !== "host") refuse(network, "Mode", `the network mode ${quote(Mode)}`, reporter, ' Use "host".');
  if (network.Hostname) refuse(network, "Hostname", 'a network\'s "hostname"', reporter);
  refuseBlocks(network, { DNS: "dns", CNI: "cni" }, reporter);
  for (const port of [...(network.ReservedPorts ?? []), ...(network.DynamicPorts ?? [])]) {
    if (port.HostNetwork && port.HostNetwork !== "default") refuse(port, "HostNetwork", '"host_network"', reporter);
  }
}

function checkTask(task: Task, reporter: Reporter): void {
  const { Driver, Config, Resources } = task;
  if (Driver && !isSupportedDriver(Driver)) {
    refuse(
      task,
      "Driver",
      `the ${quote(Driver)} driver`,
      reporter,
      suggest(Driver, DRIVERS) || ` Use ${DRIVERS.join(" or ")}.`,
    );
  } else if (Config) {
    for (const name of UNSUPPORTED_SETTINGS) if (!isEmpty(Config[name])) refuse(Config, name, quote(name), reporter);
  }
  refuseBlocks(task, TASK_BLOCKS, reporter);
  // Servers give every task an identity; only one that the task can see needs our help.
  const { Identity } = task as object as Fields;
  if (isFields(Identity) && (Identity.Env || Identity.File)) refuseBlocks(task, { Identity: "identity" }, reporter);
  if (task.Kind) refuse(task, "Kind", `the task kind ${quote(task.Kind)}`, reporter);

  refuseBlocks(Resources, { Devices: "device" }, reporter);
  const { NUMA } = Resources as object as Fields;
  if (isFields(NUMA) && NUMA.Affinity && NUMA.Affinity !== "none") refuseBlocks(Resources, { NUMA: "numa" }, reporter);
  for (const network of Resources.Networks ?? []) {
    checkNetwork(network, reporter);
    if (isEmpty(network.ReservedPorts) && isEmpty(network.DynamicPorts)) continue;
    refuse(network, undefined, 'a "network" block with ports inside "resources"', reporter, " Move it to the group.");
  }

  for (const template of task.Templates ?? []) {
    if (template.SourcePath)
      refuse(template, "SourcePath", 'a template\'s "source"', reporter, ' Use data = file("...").');
    for (const problem of parseTemplate(template).problems) reporter.report(template, "EmbeddedTmpl", problem);
  }
}
