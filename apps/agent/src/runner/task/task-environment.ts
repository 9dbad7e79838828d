import { interpolate, type Job, type Resolver } from "@cgwarden/jobspec";
import { type AllocatedPort, type Allocation, taskPorts } from "../../model/allocation.ts";
import type { NodeIdentity } from "../../model/node.ts";
import { groupOf, type PlacedTask } from "../../model/placed-task.ts";
import type { SharedNetwork } from "../../ports/hook.ts";

export interface GroupInputs {
  readonly node: NodeIdentity;
  readonly nodeVariable: Resolver;
  readonly network?: SharedNetwork | undefined;
  readonly secrets?: ReadonlyMap<string, string> | undefined;
}

export interface EnvironmentInputs extends GroupInputs {
  readonly inherited: ReadonlyMap<string, string>;
  /** As the task sees them. `taskRoot` holds `local` and `secrets`. */
  readonly sharedDirectory: string;
  readonly taskRoot: string;
  /** It has a root of its own. */
  readonly isolated: boolean;
  readonly cgroupParent?: string;
  readonly cores?: string;
}

/** Credentials and service-manager handles of the agent, which no task should find in its environment. */
const WITHHELD_BY_DEFAULT = [
  ...["NOMAD", "CONSUL", "VAULT"].flatMap((name) => [`${name}_TOKEN`, `${name}_LICENSE`, `${name}_LICENSE_PATH`]),
  ...["CONSUL_HTTP_TOKEN", "CONSUL_HTTP_TOKEN_FILE", "GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_OAUTH_ACCESS_TOKEN"],
  ...["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_METADATA_URL"],
];
const ALWAYS_WITHHELD = ["NOMAD_TOKEN", "NOMAD_CLIENT_INTRO_TOKEN", "NOTIFY_SOCKET", "JOURNAL_STREAM"];

/** In these names Nomad turns a dash and the like into `_`. In the others it keeps the label as it is. */
const CLEANED = /^NOMAD_(ADDR|IP|PORT|HOST_PORT|META)_/;

export function inheritedEnvironment(
  hostEnv: Readonly<Record<string, string | undefined>>,
  denylist: readonly string[] = WITHHELD_BY_DEFAULT,
): Map<string, string> {
  const withheld = new Set([...denylist, ...ALWAYS_WITHHELD]);
  const inherited = new Map<string, string>();
  for (const [name, value] of Object.entries(hostEnv)) {
    if (value !== undefined && !withheld.has(name)) inherited.set(name, value);
  }
  return inherited;
}

export function resolverFor(env: ReadonlyMap<string, string>, inputs: GroupInputs): Resolver {
  return (name) => env.get(name) ?? inputs.nodeVariable(name) ?? inputs.secrets?.get(name);
}

/** `env` and `meta` blocks are filled in before Nomad cleans names, so they may spell a label as it was written. */
function blockResolver(env: ReadonlyMap<string, string>, inputs: GroupInputs): Resolver {
  const resolve = resolverFor(env, inputs);
  return (name) => resolve(name) ?? (CLEANED.test(name) ? env.get(cleaned(name)) : undefined);
}

/** Inherited variables, under Nomad's own, under the task's `env` block. */
export function taskEnvironment(placed: PlacedTask, inputs: EnvironmentInputs): Map<string, string> {
  const { allocation, group, task } = placed;
  const env = new Map(inputs.inherited);
  // They describe the agent's user; the driver sets the task's own.
  if (task.User || inputs.isolated) for (const name of ["HOME", "USER", "LOGNAME"]) env.delete(name);
  if (inputs.isolated) env.delete("TMPDIR");
  addPresent(env, { ...allocationVariables(allocation, inputs), ...taskVariables(placed, inputs) });
  for (const [other, resources] of Object.entries(allocation.AllocatedResources.Tasks)) {
    for (const port of other === task.Name ? [] : taskPorts(resources)) {
      const { ADDR, IP, HOST_PORT } = portVariables(port, undefined);
      for (const [kind, value] of Object.entries({ ADDR, IP, PORT: HOST_PORT }))
        env.set(variableName(kind, `${other}_${port.Label}`), `${value}`);
    }
  }
  addPorts(env, [...(allocation.AllocatedResources.Shared.Ports ?? []), ...taskPorts(placed.resources)], inputs);
  addMeta(env, allocation, { ...group.Meta, ...task.Meta }, inputs);
  const resolve = blockResolver(env, inputs);
  const own = Object.entries(task.Env ?? {}).map(([name, text]) => [name, interpolate(text, resolve)] as const);
  for (const [name, value] of own) env.set(name, value);
  return env;
}

/** What a group's own blocks may refer to. */
export function groupEnvironment(allocation: Allocation, inputs: GroupInputs): Map<string, string> {
  const env = new Map<string, string>();
  addPresent(env, allocationVariables(allocation, inputs));
  addPorts(env, allocation.AllocatedResources.Shared.Ports ?? [], inputs);
  addMeta(env, allocation, groupOf(allocation).Meta, inputs);
  return env;
}

type Variables = Record<string, string | number | undefined>;

function addPresent(env: Map<string, string>, variables: Variables): void {
  for (const [name, value] of Object.entries(variables)) if (value) env.set(name, `${value}`);
}

function addPorts(env: Map<string, string>, ports: readonly AllocatedPort[], { network }: GroupInputs): void {
  for (const port of ports)
    for (const [kind, value] of Object.entries(portVariables(port, network))) {
      const written = `NOMAD_${kind}_${port.Label}`;
      env.set(cleaned(written), value);
      if (!CLEANED.test(written)) env.set(written, value);
    }
}

/** `inner` wins over the job's. */
function addMeta(env: Map<string, string>, { Job }: Allocation, inner: Job["Meta"], inputs: GroupInputs): void {
  const resolve = blockResolver(env, { ...inputs, secrets: undefined });
  const optional = ((Job.Dispatched && Job.ParameterizedJob?.MetaOptional) || []) as readonly string[];
  const unset = Object.fromEntries(optional.map((key) => [key, ""]));
  for (const [key, text] of Object.entries({ ...unset, ...Job.Meta, ...inner })) {
    const [name, value] = [interpolate(key, resolve), interpolate(text, resolve)];
    env.set(variableName("META", name.toUpperCase()), value).set(variableName("META", name), value);
  }
}

function allocationVariables(allocation: Allocation, { node }: GroupInputs): Variables {
  return {
    NOMAD_ALLOC_ID: allocation.ID,
    NOMAD_ALLOC_INDEX: /\[(\d+)]$/.exec(allocation.Name)?.[1],
    NOMAD_ALLOC_NAME: allocation.Name,
    NOMAD_DC: node.Datacenter,
    NOMAD_GROUP_NAME: allocation.TaskGroup,
    NOMAD_JOB_ID: allocation.JobID,
    NOMAD_JOB_NAME: allocation.Job.Name,
    NOMAD_JOB_PARENT_ID: allocation.Job.ParentID,
    NOMAD_NAMESPACE: allocation.Namespace,
    NOMAD_REGION: node.Region,
    NOMAD_SHORT_ALLOC_ID: allocation.ID.slice(0, 8),
  };
}

function taskVariables({ task, resources }: PlacedTask, inputs: EnvironmentInputs): Variables {
  return {
    NOMAD_ALLOC_DIR: inputs.sharedDirectory,
    NOMAD_CPU_CORES: inputs.cores,
    NOMAD_CPU_LIMIT: resources.Cpu.CpuShares,
    NOMAD_MEMORY_LIMIT: resources.Memory.MemoryMB,
    NOMAD_MEMORY_MAX_LIMIT: resources.Memory.MemoryMaxMB,
    NOMAD_PARENT_CGROUP: inputs.cgroupParent,
    NOMAD_SECRETS_DIR: `${inputs.taskRoot}/secrets`,
    NOMAD_TASK_DIR: `${inputs.taskRoot}/local`,
    NOMAD_TASK_NAME: task.Name,
  };
}

function portVariables(
  { Value, To, HostIP }: AllocatedPort,
  network: SharedNetwork | undefined,
): Record<string, string> {
  const isV6 = HostIP.includes(":");
  const address = withPort(HostIP, Value);
  const inside = `${To && To > 0 ? To : Value}`;
  return {
    ADDR: address,
    HOST_ADDR: address,
    IP: HostIP,
    HOST_IP: HostIP,
    [isV6 ? "IPv6" : "IPv4"]: HostIP,
    PORT: inside,
    ALLOC_PORT: inside,
    HOST_PORT: `${Value}`,
    ...(network?.address && {
      ALLOC_INTERFACE: network.interfaceName ?? "",
      ALLOC_IP: network.address,
      ALLOC_ADDR: withPort(network.address, inside),
    }),
  };
}

function withPort(address: string, port: number | string): string {
  return `${address.includes(":") ? `[${address}]` : address}:${port}`;
}

function variableName(kind: string, label: string): string {
  return cleaned(`NOMAD_${kind}_${label}`);
}

function cleaned(name: string): string {
  return name.replace(/[^\w.]/g, "_");
}
