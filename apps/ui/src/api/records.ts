// The fields of the API's replies that the page reads. Times that are numbers are Unix nanoseconds.

type Named<T> = Readonly<Record<string, T>>;

export interface Self {
  config: { NodeName: string };
  stats: {
    client: { node_id: string };
    cgwarden: { version: string; scheduler: "local" | "servers"; cgroups: string };
  };
}

export interface JobRef {
  ID: string;
  Namespace: string;
}

export interface JobStub extends JobRef {
  Name: string;
  ParentID: string;
  Type: string;
  Status: string;
  Stop: boolean;
  Periodic: unknown;
  ParameterizedJob: unknown;
  SubmitTime: number;
  CreateIndex: number;
  JobSummary: { Summary: Named<Record<"Queued" | "Starting" | "Running" | "Failed", number>> } | null;
}

export interface Job extends Omit<JobStub, "JobSummary"> {
  Version: number;
  Stable: boolean;
  Dispatched: boolean;
  TaskGroups: { Name: string; Count: number; Tasks: { Name: string; Driver: string }[] }[];
  Periodic: { Spec: string; Specs: string[] | null; TimeZone: string } | null;
  ParameterizedJob: { Payload: string; MetaRequired: string[] | null; MetaOptional: string[] | null } | null;
}

export interface TaskState {
  State: string;
  Failed: boolean;
  Restarts: number;
  LastRestart: string | null;
  Events: { Type: string; Time: number; DisplayMessage: string; Details: Named<string> }[];
}

export interface Allocation {
  ID: string;
  Name: string;
  Namespace: string;
  JobID: string;
  JobVersion: number;
  TaskGroup: string;
  ClientStatus: string;
  DesiredStatus: string;
  NextAllocation: string;
  CreateTime: number;
  CreateIndex: number;
  TaskStates: Named<TaskState> | null;
  DeploymentStatus: { Healthy: boolean | null; Canary: boolean } | null;
}

export interface Deployment {
  ID: string;
  Namespace: string;
  JobID: string;
  JobVersion: number;
  JobCreateIndex: number;
  Status: string;
  StatusDescription: string;
  TaskGroups: Named<
    Record<"DesiredTotal" | "DesiredCanaries" | `${"Placed" | "Healthy" | "Unhealthy"}Allocs`, number> & {
      Promoted: boolean;
    }
  >;
}

export type Failures = Named<{ Reason: string }> | null;

export interface Evaluation {
  ID: string;
  Status: string;
  WaitUntil: string | null;
  FailedTGAllocs: Failures;
}

export interface Diff {
  Type: string;
  Name: string;
  Fields: { Type: string; Name: string; Old: string; New: string }[] | null;
  Objects: Diff[] | null;
  TaskGroups?: Diff[] | null;
  Tasks?: Diff[] | null;
  Updates?: Named<number> | null;
}

export interface NodeRecord {
  ID: string;
  Name: string;
  Datacenter: string;
  Drain: boolean;
  SchedulingEligibility: string;
  Drivers: Named<{ Healthy: boolean; Detected: boolean; HealthDescription: string }>;
}

export interface NodeLoad {
  cores: {
    id: number;
    numaNode: number;
    busyPercent: number;
    isForTasks: boolean;
    reservedBy?: Record<"allocationId" | "job" | "task", string>;
  }[];
  cpu: Record<"capacityMHz" | "promisedMHz", number>;
  memory: Record<`${"capacity" | "promised" | "total" | "used"}Bytes`, number>;
  pressure: Named<Record<"avg10" | "avg60" | "avg300", number>>;
}
