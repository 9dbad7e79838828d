/**
 * A job with its defaults filled in, in the shape of Nomad's API. Durations are nanoseconds. An empty list or map may
 * be `null`, as it is in a job from a Nomad server. Blocks that cgwarden cannot run are carried along, untyped.
 */
export interface Job {
  readonly ID: string;
  readonly Name: string;
  readonly Namespace: string;
  readonly Region: string;
  readonly Type: JobType;
  readonly Priority: number;
  readonly AllAtOnce: boolean;
  /** May hold `*` patterns. The default is `["*"]`. */
  readonly Datacenters: List<string>;
  readonly NodePool: string;
  readonly Constraints: List<Constraint>;
  readonly Affinities: List<Affinity>;
  readonly Spreads: List<Spread>;
  readonly TaskGroups: readonly TaskGroup[];
  /** Only `Stagger` and `MaxParallel` mean anything here; each group has the merged strategy. */
  readonly Update: UpdateStrategy;
  readonly Meta: StringMap;
  readonly Periodic: Block | null;
  readonly ParameterizedJob: Block | null;
  readonly Multiregion: Block | null;
  readonly UI?: Block | null;
  readonly Stop: boolean;
  readonly ParentID: string;
  readonly Dispatched: boolean;
  readonly Status: string;
  readonly StatusDescription: string;
  readonly Stable: boolean;
  readonly Version: number;
  readonly SubmitTime: number;
  readonly CreateIndex: number;
  readonly ModifyIndex: number;
  readonly JobModifyIndex: number;
}

export type JobType = "service" | "batch" | "system" | "sysbatch";
export type List<T> = readonly T[] | null;
export type StringMap = Readonly<Record<string, string>> | null;
export type Block = Readonly<Record<string, unknown>>;

/** A job as it was written, with no defaults: what `nomad job run -output` prints. An absent field is null or zero. */
export type ParsedJob = AsWritten<Job> & {
  readonly Reschedule?: AsWritten<ReschedulePolicy> | null;
  readonly Migrate?: AsWritten<MigrateStrategy> | null;
};

export type AsWritten<T> = T extends readonly (infer Item)[]
  ? readonly AsWritten<Item>[]
  : T extends object
    ? { readonly [Key in keyof T]?: AsWritten<T[Key]> | null }
    : T;

export interface TaskGroup {
  readonly Name: string;
  readonly Count: number;
  readonly Tasks: readonly Task[];
  readonly Constraints: List<Constraint>;
  readonly Affinities: List<Affinity>;
  readonly Spreads: List<Spread>;
  readonly RestartPolicy: RestartPolicy;
  /** `null` in system and sysbatch jobs. */
  readonly ReschedulePolicy: ReschedulePolicy | null;
  /** `null` where updates are not rolled out, as in batch jobs. `MaxParallel: 0` means the same. */
  readonly Update: UpdateStrategy | null;
  readonly Migrate: MigrateStrategy | null;
  readonly EphemeralDisk: EphemeralDisk;
  readonly Networks: List<NetworkResource>;
  readonly Meta: StringMap;
  readonly ShutdownDelay: number | null;
  /** Of a batch or sysbatch allocation, from its creation. */
  readonly MaxRunDuration?: number | null;
  readonly Services: List<Block>;
  readonly Volumes: Readonly<Record<string, Block>> | null;
  readonly Scaling: Block | null;
  readonly Consul: Block | null;
  readonly Disconnect?: Block | null;
}

export interface Task {
  readonly Name: string;
  readonly Driver: string;
  /** Empty for the driver's default. */
  readonly User: string;
  /** As written. `readDriverConfig` checks and types it. */
  readonly Config: Block | null;
  readonly Env: StringMap;
  readonly Meta: StringMap;
  readonly Constraints: List<Constraint>;
  readonly Affinities: List<Affinity>;
  readonly Resources: Resources;
  /** The group's policy with the task's own on top. */
  readonly RestartPolicy: RestartPolicy;
  readonly Lifecycle: Lifecycle | null;
  readonly Leader: boolean;
  readonly KillTimeout: number;
  /** Empty for the driver's default. */
  readonly KillSignal: string;
  readonly ShutdownDelay: number;
  readonly LogConfig: LogConfig;
  readonly Templates: List<Template>;
  readonly Kind: string;
  readonly Services: List<Block>;
  readonly Artifacts: List<Block>;
  readonly VolumeMounts: List<Block>;
  readonly Vault: Block | null;
  readonly DispatchPayload: Block | null;
}

export interface Resources {
  /** MHz; 0 when `Cores` is set. */
  readonly CPU: number;
  readonly Cores: number;
  readonly MemoryMB: number;
  /** 0 when unset, -1 for no hard limit. */
  readonly MemoryMaxMB: number;
  readonly DiskMB: number;
  /** The size of `secrets/`; 0 for the default. */
  readonly SecretsMB?: number;
  readonly Networks: List<NetworkResource>;
  readonly Devices: List<Block>;
  readonly NUMA?: { readonly Affinity: string; readonly Devices: List<string> } | null;
}

export interface RestartPolicy {
  readonly Attempts: number;
  readonly Interval: number;
  readonly Delay: number;
  readonly Mode: "fail" | "delay";
  readonly RenderTemplates: boolean;
}

export interface ReschedulePolicy {
  readonly Attempts: number;
  readonly Interval: number;
  readonly Delay: number;
  readonly DelayFunction: "constant" | "exponential" | "fibonacci" | "";
  readonly MaxDelay: number;
  readonly Unlimited: boolean;
}

export interface UpdateStrategy {
  readonly Stagger: number;
  readonly MaxParallel: number;
  readonly HealthCheck: "checks" | "task_states" | "manual" | "";
  readonly MinHealthyTime: number;
  readonly HealthyDeadline: number;
  readonly ProgressDeadline: number;
  readonly Canary: number;
  readonly AutoRevert: boolean;
  readonly AutoPromote: boolean;
}

export interface MigrateStrategy {
  readonly MaxParallel: number;
  readonly HealthCheck: string;
  readonly MinHealthyTime: number;
  readonly HealthyDeadline: number;
}

export interface Constraint {
  readonly LTarget: string;
  readonly RTarget: string;
  readonly Operand: string;
}

export interface Affinity extends Constraint {
  readonly Weight: number;
}

export interface Spread {
  readonly Attribute: string;
  readonly Weight: number;
  readonly SpreadTarget: List<{ readonly Value: string; readonly Percent: number }>;
}

export interface EphemeralDisk {
  readonly SizeMB: number;
  readonly Sticky: boolean;
  readonly Migrate: boolean;
}

export interface NetworkResource {
  /** `"host"`, or empty for the same. */
  readonly Mode: string;
  readonly Device: string;
  readonly CIDR: string;
  readonly IP: string;
  readonly Hostname: string;
  readonly MBits: number;
  readonly DNS: Block | null;
  readonly CNI?: { readonly Args: Readonly<Record<string, string>> | null } | null;
  readonly ReservedPorts: List<Port>;
  readonly DynamicPorts: List<Port>;
}

export interface Port {
  readonly Label: string;
  /** 0 in a dynamic port, until it is placed. */
  readonly Value: number;
  readonly To: number;
  readonly HostNetwork: string;
  readonly IgnoreCollision?: boolean;
}

export interface Lifecycle {
  readonly Hook: "prestart" | "poststart" | "poststop";
  readonly Sidecar: boolean;
}

export interface LogConfig {
  readonly MaxFiles: number;
  readonly MaxFileSizeMB: number;
  readonly Disabled: boolean;
}

export interface Template {
  readonly SourcePath: string;
  /** May hold `${...}`: check it again for escapes once those are filled in. */
  readonly DestPath: string;
  readonly EmbeddedTmpl: string;
  readonly ChangeMode: string;
  readonly ChangeSignal: string;
  readonly Splay: number;
  /** Octal digits, such as `"0644"`. */
  readonly Perms: string;
  readonly Uid: number | null;
  readonly Gid: number | null;
  readonly LeftDelim: string;
  readonly RightDelim: string;
  readonly Envvars: boolean;
  readonly ErrMissingKey: boolean;
  readonly Once?: boolean;
  readonly ChangeScript?: {
    readonly Command: string | null;
    readonly Args: List<string>;
    readonly Timeout: number | null;
    readonly FailOnError: boolean | null;
  } | null;
  /** How long its data must be quiet before the file is replaced, and the longest that this may take. */
  readonly Wait?: { readonly Min: number | null; readonly Max: number | null } | null;
}
