import type { Diagnostic } from "@cgwarden/hcl";
import { quote, suggest } from "@cgwarden/hcl/internal";
import { DRIVERS, isSupportedDriver, OPTIONAL_SETTINGS } from "../driver/read.ts";
import type { Job, NetworkResource, Task, TaskGroup, Template } from "../job.ts";
import { Problems, placeOf } from "../problems.ts";
import { parseTemplate } from "../runtime/template.ts";
import { type Fields, isEmpty, isFields } from "../schema/fields.ts";
import { allServices, consulOf } from "../service.ts";
import { refuseArtifacts } from "./artifacts.ts";
import { refuseDevices } from "./devices.ts";
import { checkIdentities } from "./identities.ts";
import { Reporter } from "./reporter.ts";
import { checkSecrets, checkVault } from "./secrets.ts";
import { refuseVolumes } from "./volumes.ts";

/** What the caller can run. */
export interface JobFeatures {
  readonly drivers: readonly string[];
  /** For a task of a driver other than `raw_exec` and `exec`: throws `JobError` if its `config` is wrong. */
  readonly checkConfig?: (task: Task) => void;
  /** Each with the block that holds it, such as `"task.template"`, `"group.service"` or `"config.denied_envvars"`. */
  readonly blocks: readonly string[];
  /** What is wrong with a template. By default, a `source` and any directive but `env "NAME"`. */
  readonly checkTemplate?: (template: Template) => readonly string[];
  /** In its place, for a check that is dear to load. Only `admitJob` calls it, and the others then pass any template. */
  readonly loadTemplateCheck?: () => Promise<(template: Template) => readonly string[]>;
}

const DEFAULT_FEATURES: JobFeatures = { drivers: DRIVERS, blocks: ["task.template"] };

export interface SupportOptions {
  /** By default the drivers `raw_exec` and `exec`, and templates. */
  readonly features?: JobFeatures;
  /** Judge only an allocation of this group that Nomad's servers placed. They see to `periodic` and the like. */
  readonly group?: TaskGroup;
}

/** By field, the block's name as `JobFeatures` has it. */
type BlockNames = Readonly<Record<string, string>>;

const SERVER_BLOCKS: BlockNames = {
  Periodic: "job.periodic",
  ParameterizedJob: "job.parameterized",
  Multiregion: "job.multiregion",
};
const GROUP_BLOCKS: BlockNames = { Services: "group.service" };
const TASK_BLOCKS: BlockNames = {
  Services: "task.service",
  Artifacts: "task.artifact",
  Vault: "task.vault",
  Consul: "task.consul",
  Secrets: "task.secret",
  VolumeMounts: "task.volume_mount",
  DispatchPayload: "task.dispatch_payload",
  CSIPluginConfig: "task.csi_plugin",
  Identities: "task.identity",
  Actions: "task.action",
  Schedule: "task.schedule",
  Templates: "task.template",
};

const NAMESPACE_MODE = /^(bridge|none|cni\/.+)$/;

/** Each feature of a job that cgwarden cannot run, by name. */
export function findUnsupported(job: Job, options: SupportOptions = {}): Diagnostic[] {
  const { group: placed, features = DEFAULT_FEATURES } = options;
  const problems = new Problems();
  const reporter = new Reporter(problems, job);
  if (!placed) refuseBlocks(job, SERVER_BLOCKS, reporter, features);
  for (const group of placed ? [placed] : job.TaskGroups) {
    const inGroup = reporter.within("group", group);
    checkGroup(group, inGroup, features);
    checkServices(group, inGroup, features, placed !== undefined);
    if (!placed) refuseBlocks(group, { Scaling: "group.scaling" }, inGroup, features);
    for (const task of group.Tasks) {
      checkTask(task, inGroup.within("task", task), features);
      if (features.blocks.includes("resources.device"))
        refuseDevices(task, inGroup.within("task", task), placed !== undefined);
      if (features.drivers.includes(task.Driver) && !isSupportedDriver(task.Driver))
        problems.attempt(() => features.checkConfig?.(task));
      if (!placed) refuseBlocks(task, { ScalingPolicies: "task.scaling" }, inGroup.within("task", task), features);
    }
  }
  return problems.list();
}

function refuse(object: object, field: string | undefined, feature: string, reporter: Reporter, advice = ""): void {
  reporter.report(object, field, `${feature} is not supported.${advice}`);
}

function refuseBlocks(owner: object, names: BlockNames, reporter: Reporter, features: JobFeatures): void {
  for (const [field, path] of Object.entries(names)) {
    if (features.blocks.includes(path)) continue;
    const name = path.slice(path.indexOf(".") + 1);
    for (const block of [(owner as Fields)[field]].flat()) {
      if (isFields(block)) refuse(block, undefined, `the ${quote(name)} block`, reporter);
    }
  }
}

function checkGroup(group: TaskGroup, reporter: Reporter, features: JobFeatures): void {
  refuseBlocks(group, GROUP_BLOCKS, reporter, features);
  if (group.MaxRunDuration && !features.blocks.includes("group.max_run_duration"))
    refuse(group, "MaxRunDuration", '"max_run_duration"', reporter);
  refuseBlocks({ volumes: Object.values(group.Volumes ?? {}) }, { volumes: "group.volume" }, reporter, features);
  if (features.blocks.includes("group.volume")) refuseVolumes(group, reporter);
  // Servers may give every group a consul block that asks for nothing.
  const { Consul } = group;
  if (Consul && (Consul.Namespace || Consul.Partition || placeOf(Consul)))
    refuseBlocks(group, { Consul: "group.consul" }, reporter, features);
  const [first, ...further] = group.Networks ?? [];
  if (first) checkNetwork(first, reporter, features);
  for (const network of further) {
    // As in Nomad, the first block says what the group's network is.
    const isAlike = (network.Mode || "host") === (first?.Mode || "host") || !network.Mode;
    if (isAlike && !network.Hostname && !network.DNS) checkNetwork(network, reporter, features);
    else refuse(network, undefined, 'a second "network" block with a mode, hostname or dns of its own', reporter);
  }
}

function checkServices(group: TaskGroup, reporter: Reporter, features: JobFeatures, isPlaced: boolean): void {
  const services = allServices(group);
  const mesh = " Consul Connect's sidecars and gateways need Nomad's own client.";
  for (const service of features.blocks.includes("service.connect") ? [] : services) {
    if (service.Connect) refuse(service.Connect, undefined, 'the "connect" block', reporter, mesh);
    for (const check of service.Checks ?? [])
      if (check.Expose) refuse(check, "Expose", 'a check\'s "expose"', reporter, mesh);
  }
  // Servers may give every service an identity, which a node need not use.
  for (const service of isPlaced ? [] : services)
    refuseBlocks(service, { Identity: "service.identity" }, reporter, features);
  for (const block of [...[group, ...group.Tasks].map(consulOf), ...services]) {
    if (!block.Cluster || block.Cluster === "default") continue;
    refuse(block, "Cluster", `the Consul cluster ${quote(block.Cluster)}`, reporter, ' Use "default".');
  }
}

function checkNetwork(network: NetworkResource, reporter: Reporter, features: JobFeatures): void {
  const { Mode } = network;
  const lacks = (name: string): boolean => !features.blocks.includes(`network.${name}`);
  if (Mode && Mode !== "host" && (lacks("mode") || !NAMESPACE_MODE.test(Mode))) {
    const advice = lacks("mode") ? ' Use "host".' : ' Use "host", "bridge", "none" or "cni/NAME".';
    refuse(network, "Mode", `the network mode ${quote(Mode)}`, reporter, advice);
  }
  if (network.Hostname && lacks("hostname")) refuse(network, "Hostname", 'a network\'s "hostname"', reporter);
  else if (network.Hostname && (Mode || "host") === "host")
    refuse(network, "Hostname", 'a "hostname" in the host\'s network', reporter, ' Set mode = "bridge".');
  if (network.CNI && !lacks("cni") && !/^(bridge$|cni\/)/.test(Mode))
    refuse(network, "CNI", 'a "cni" block in a network that runs no plugin', reporter, ' Set mode = "bridge".');
  refuseBlocks(network, { DNS: "network.dns", CNI: "network.cni" }, reporter, features);
  for (const port of [...(network.ReservedPorts ?? []), ...(network.DynamicPorts ?? [])]) {
    if (port.HostNetwork && port.HostNetwork !== "default" && lacks("host_network"))
      refuse(port, "HostNetwork", '"host_network"', reporter);
  }
}

function checkTask(task: Task, reporter: Reporter, features: JobFeatures): void {
  const { Driver, Config, Resources } = task;
  if (Driver && !features.drivers.includes(Driver)) {
    refuse(
      task,
      "Driver",
      `the ${quote(Driver)} driver`,
      reporter,
      suggest(Driver, features.drivers) || ` Use ${features.drivers.join(", ").replace(/, (?!.*,)/, " or ")}.`,
    );
  } else if (Config && isSupportedDriver(Driver)) {
    for (const name of OPTIONAL_SETTINGS)
      if (!isEmpty(Config[name]) && !features.blocks.includes(`config.${name}`))
        refuse(Config, name, quote(name), reporter);
  }
  refuseBlocks(task, TASK_BLOCKS, reporter, features);
  // Servers give every task an identity; only one that the task can see needs our help.
  const { Identity } = task as object as Fields;
  if (isFields(Identity) && (Identity.Env || Identity.File))
    refuseBlocks(task, { Identity: "task.identity" }, reporter, features);
  if (features.blocks.includes("task.identity")) checkIdentities(task, reporter);
  if (features.blocks.includes("task.vault")) checkVault(task, reporter);
  if (features.blocks.includes("task.secret")) checkSecrets(task, reporter);
  if (features.blocks.includes("task.artifact")) refuseArtifacts(task, reporter);
  if (task.Kind) refuse(task, "Kind", `the task kind ${quote(task.Kind)}`, reporter);

  refuseBlocks(Resources, { Devices: "resources.device" }, reporter, features);
  const { NUMA } = Resources;
  if (NUMA?.Affinity && NUMA.Affinity !== "none")
    refuseBlocks(Resources, { NUMA: "resources.numa" }, reporter, features);
  if (NUMA?.Devices?.length) refuse(NUMA, "Devices", 'a "numa" block\'s "devices"', reporter);
  for (const network of Resources.Networks ?? []) {
    // Tasks share their group's namespace, so only the group can set one up.
    const blocks = features.blocks.filter((name) => name === "network.host_network");
    checkNetwork(network, reporter, { ...features, blocks });
    if (isEmpty(network.ReservedPorts) && isEmpty(network.DynamicPorts)) continue;
    if (features.blocks.includes("resources.network")) continue;
    refuse(network, undefined, 'a "network" block with ports inside "resources"', reporter, " Move it to the group.");
  }

  for (const template of task.Templates ?? []) checkTemplate(template, reporter, features);
}

function checkTemplate(template: Template, reporter: Reporter, features: JobFeatures): void {
  const isPlain = !features.checkTemplate && !features.loadTemplateCheck;
  if (isPlain && template.SourcePath)
    refuse(template, "SourcePath", 'a template\'s "source"', reporter, ' Use data = file("...").');
  const problems = isPlain ? parseTemplate(template).problems : features.checkTemplate?.(template);
  for (const problem of problems ?? []) reporter.report(template, "EmbeddedTmpl", problem);
}
