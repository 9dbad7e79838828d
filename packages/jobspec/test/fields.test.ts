import { expect, test } from "vitest";
import { acceptJob } from "../src/index.ts";
import { job as schema } from "../src/schema/job.ts";

// Accepting a field and doing nothing is the worst fault. So each field of Nomad's job is in one of these lists, by its
// path in the JSON. A block stands for all that is in it.

const [GROUP, TASK] = ["TaskGroups.", "TaskGroups.Tasks."];
const NETWORKS = [`${GROUP}Networks.`, `${TASK}Resources.Networks.`];
const PORTS = NETWORKS.flatMap((network) => [`${network}ReservedPorts.`, `${network}DynamicPorts.`]);
const under = (owners, names) => [owners].flat().flatMap((owner) => names.split(/\s+/).map((name) => owner + name));

const HONOURED = [
  ...under("", "ID Name Region Namespace Type Priority Datacenters NodePool Meta Stop ParentID Dispatched"),
  ...under(["", GROUP, TASK], "Constraints.LTarget Constraints.RTarget Constraints.Operand"),
  ...under(
    ["Update.", `${GROUP}Update.`],
    "MaxParallel HealthCheck MinHealthyTime HealthyDeadline ProgressDeadline AutoRevert",
  ),
  ...under(["Reschedule.", `${GROUP}ReschedulePolicy.`], "Attempts Interval Delay DelayFunction MaxDelay Unlimited"),
  ...under([`${GROUP}RestartPolicy.`, `${TASK}RestartPolicy.`], "Interval Attempts Delay Mode RenderTemplates"),
  ...under(GROUP, "Name Count Meta ShutdownDelay EphemeralDisk.Sticky EphemeralDisk.Migrate"),
  ...under(PORTS, "Label Value To IgnoreCollision"),
  ...under(
    TASK,
    "Name Driver User Config Env Meta KillTimeout KillSignal ShutdownDelay Leader Lifecycle.Hook Lifecycle.Sidecar",
  ),
  ...under(`${TASK}Resources.`, "CPU Cores MemoryMB MemoryMaxMB SecretsMB"),
  ...under(`${TASK}LogConfig.`, "MaxFiles MaxFileSizeMB Disabled"),
  ...under(`${TASK}Templates.`, "DestPath EmbeddedTmpl Perms Uid Gid LeftDelim RightDelim Envvars"),
];

/** Unless the caller names them in its `features`. */
const REFUSED = [
  ...under("", "Periodic ParameterizedJob Multiregion"),
  ...under(GROUP, "Volumes Services Scaling Consul MaxRunDuration"),
  ...under(NETWORKS, "Mode DNS Hostname CNI"),
  ...under(PORTS, "HostNetwork"),
  ...under(
    TASK,
    "Services Artifacts Vault Consul DispatchPayload VolumeMounts CSIPluginConfig Kind ScalingPolicies Secrets",
  ),
  ...under(TASK, "Identity Identities Actions Schedule Resources.Devices Resources.NUMA Templates.SourcePath"),
];

/** The manual's page on jobs has these two lists. */
const FOR_SERVERS = [
  ...under(["", GROUP, TASK], "Affinities"),
  ...under(["", GROUP], "Spreads Migrate Update.Stagger Update.Canary Update.AutoPromote"),
  ...under(
    GROUP,
    "Disconnect StopAfterClientDisconnect MaxClientDisconnect PreventRescheduleOnLost EphemeralDisk.SizeMB",
  ),
  ...under(NETWORKS, "MBits"),
  "AllAtOnce",
];
const NO_EFFECT = [
  ...under("", "UI VersionTag Payload DispatchIdempotencyToken ConsulNamespace VaultNamespace NomadTokenID"),
  ...under("", "Status StatusDescription Stable Version SubmitTime CreateIndex ModifyIndex JobModifyIndex"),
  ...under(NETWORKS, "Device CIDR IP"),
  ...under(TASK, "Resources.DiskMB Resources.IOPS LogConfig.Enabled"),
  ...under(`${TASK}Templates.`, "ChangeMode ChangeScript ChangeSignal Once Splay VaultGrace Wait ErrMissingKey"),
];

function pathsOf(struct, prefix = "") {
  return Object.entries(struct).flatMap(([name, field]) =>
    field.struct ? pathsOf(field.struct, `${prefix}${name}.`) : prefix + name,
  );
}

test("each field is honoured, refused, for the servers, or listed as having no effect", () => {
  const listed = [...HONOURED, ...REFUSED, ...FOR_SERVERS, ...NO_EFFECT];
  const covers = (entry, path) => `${path}.`.startsWith(`${entry}.`);
  const paths = pathsOf(schema);
  expect(paths.filter((path) => listed.filter((entry) => covers(entry, path)).length !== 1)).toEqual([]);
  expect(listed.filter((entry) => !paths.some((path) => covers(entry, path)))).toEqual([]);
});

const SAMPLES = {
  Consul: { Namespace: "x" },
  Identity: { Env: true },
  NUMA: { Affinity: "require" },
  MaxRunDuration: 1,
};

test.each(REFUSED)("%s is refused by name", (path) => {
  const Tasks = [{ Name: "t", Driver: "raw_exec", Config: { command: "x" } }];
  const job = { ID: "j", Type: "batch", TaskGroups: [{ Name: "g", Tasks }] };
  let [owner, struct] = [job, schema];
  for (const name of path.split(".")) {
    const { form, struct: inner } = struct[name];
    const value = SAMPLES[name] ?? (inner ? {} : "x");
    owner[name] ??= form === "blocks" ? [value] : form === "namedBlocks" ? { x: value } : value;
    [owner, struct] = [[owner[name]].flat()[0], inner];
  }
  const named = path.split(".").reduce((within, name) => (within.struct ?? within)[name], schema).hcl ?? "identity";
  expect(() => acceptJob(job)).toThrow(new RegExp(`${named}.* is not supported`));
});
