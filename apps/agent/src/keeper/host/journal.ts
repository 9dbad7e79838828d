import type { Membership } from "@cgwarden/core";
import type { LaunchOptions } from "@cgwarden/launcher";
import type { LogFiles, TaskExit } from "../../ports/task-host.ts";
import type { StreamName } from "./logs/pipes.ts";
import type { ProcessIdentity } from "./processes.ts";

/** What a later host needs to take a run over. It grows as the run goes on, and never holds the environment. */
export interface RunRecord {
  readonly logs?: LogFiles | undefined;
  readonly cgroup?: Membership | undefined;
  readonly process?: ProcessIdentity;
  readonly exit?: TaskExit;
}

/** Lets runs outlive the host that started them. */
export interface Journal {
  /** The runs that an earlier host left, by id. */
  load(): Map<string, RunRecord & { readonly isFromEarlierBoot: boolean }>;
  append(id: string, facts: RunRecord): void;
  /** What the task's own process adds to the record, as its last act before it becomes the program. */
  receiptFor(id: string): LaunchOptions["receipt"];
  hasReceipt(id: string): boolean;
  fifoPath(id: string, stream: StreamName): string;
  /** Removes the record and the FIFOs. */
  remove(id: string): void;
}
