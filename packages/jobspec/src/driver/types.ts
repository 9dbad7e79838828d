import type { DeviceRule } from "@cgwarden/core";

/** A task's `config` block, checked. An absent field was not written. */
export interface DriverConfig {
  readonly driver: "raw_exec" | "exec";
  readonly command: string;
  readonly args: readonly string[];
  /** Absolute. Under `exec` it is a path inside the task's root. */
  readonly workDir?: string;
  /** `raw_exec` only; from 0 to 1000. */
  readonly oomScoreAdj?: number;
  /** `raw_exec` only. Names to take out of the environment, in which `*` is any text. */
  readonly deniedEnvvars?: readonly string[];
  /** `raw_exec` only. A cgroup of the operator's to run in: absolute, or below the mount point. */
  readonly cgroupV2Override?: string;
  /** The same, by controller. */
  readonly cgroupV1Override?: Readonly<Record<string, string>>;
  /** `exec` only. Lower case with no `cap_` prefix, such as `"net_raw"`, or `"all"`. */
  readonly capAdd: readonly string[];
  readonly capDrop: readonly string[];
  readonly pidMode?: IsolationMode;
  readonly ipcMode?: IsolationMode;
  readonly pidsLimit?: number;
  /** Makes `resources.cpu` a cap as well as a weight. */
  readonly cpuHardLimit: boolean;
  readonly cpuCfsPeriodMicros?: number;
  readonly memoryHighMB?: number;
  /** Swap alone; -1 for no limit. */
  readonly memorySwapMB?: number;
  readonly oomKillGroup?: boolean;
  readonly ioLimits: readonly IoLimit[];
  /** Added to the default device set. */
  readonly deviceRules?: readonly DeviceRule[];
}

export type IsolationMode = "private" | "host";

export interface IoLimit {
  /** An absolute path such as `/dev/sda`, or `major:minor`. */
  readonly device: string;
  readonly readBps?: number;
  readonly writeBps?: number;
  readonly readIops?: number;
  readonly writeIops?: number;
}
