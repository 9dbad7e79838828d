import type { MigrateStrategy, ReschedulePolicy, RestartPolicy, UpdateStrategy } from "./job.ts";

export const SECOND = 1e9;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;

/** The fields of a job that its scheduler fills in. */
export const BOOKKEEPING = {
  Status: "",
  StatusDescription: "",
  Stable: false,
  Version: 0,
  SubmitTime: 0,
  CreateIndex: 0,
  ModifyIndex: 0,
  JobModifyIndex: 0,
} as const;

export const JOB = {
  Region: "global",
  Namespace: "default",
  Type: "service",
  Priority: 50,
  AllAtOnce: false,
  NodePool: "default",
  Stop: false,
  ParentID: "",
  ...BOOKKEEPING,
} as const;

export const PERIODIC = { Enabled: true, Spec: "", SpecType: "cron", ProhibitOverlap: false, TimeZone: "UTC" } as const;

export function restartPolicy(jobType: string): RestartPolicy {
  const longLived = jobType === "service" || jobType === "system";
  const common = { Delay: 15 * SECOND, Mode: "fail", RenderTemplates: false } as const;
  return longLived
    ? { ...common, Attempts: 2, Interval: 30 * MINUTE }
    : { ...common, Attempts: 3, Interval: 24 * HOUR };
}

export const NO_RESCHEDULING: ReschedulePolicy = {
  Attempts: 0,
  Interval: 0,
  Delay: 0,
  DelayFunction: "",
  MaxDelay: 0,
  Unlimited: false,
};

export const RESCHEDULE: Readonly<Record<string, ReschedulePolicy>> = {
  service: { ...NO_RESCHEDULING, Delay: 30 * SECOND, DelayFunction: "exponential", MaxDelay: HOUR, Unlimited: true },
  batch: { ...NO_RESCHEDULING, Attempts: 1, Interval: 24 * HOUR, Delay: 5 * SECOND, DelayFunction: "constant" },
};

export const NO_UPDATE: UpdateStrategy = {
  Stagger: 0,
  MaxParallel: 0,
  HealthCheck: "",
  MinHealthyTime: 0,
  HealthyDeadline: 0,
  ProgressDeadline: 0,
  Canary: 0,
  AutoRevert: false,
  AutoPromote: false,
};

export const MIGRATE: MigrateStrategy = {
  MaxParallel: 1,
  HealthCheck: "checks",
  MinHealthyTime: 10 * SECOND,
  HealthyDeadline: 5 * MINUTE,
};

export const UPDATE: UpdateStrategy = {
  ...NO_UPDATE,
  ...MIGRATE,
  HealthCheck: "checks",
  Stagger: 30 * SECOND,
  ProgressDeadline: 10 * MINUTE,
};

export const EPHEMERAL_DISK = { Sticky: false, Migrate: false, SizeMB: 300 } as const;
export const RESOURCES = {
  CPU: 100,
  Cores: 0,
  MemoryMB: 300,
  MemoryMaxMB: 0,
  DiskMB: 0,
  SecretsMB: 0,
  IOPS: 0,
  Networks: null,
  Devices: null,
  NUMA: null,
} as const;
export const LOGS = { MaxFiles: 10, MaxFileSizeMB: 10, Disabled: false } as const;
export const KILL_TIMEOUT = 5 * SECOND;

export const TEMPLATE = {
  SourcePath: "",
  DestPath: "",
  EmbeddedTmpl: "",
  ChangeMode: "restart",
  ChangeSignal: "",
  Once: false,
  Splay: 5 * SECOND,
  Perms: "0644",
  LeftDelim: "{{",
  RightDelim: "}}",
  Envvars: false,
  VaultGrace: 0,
  ErrMissingKey: false,
} as const;
