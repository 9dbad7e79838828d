import type { ChildCounts } from "../../../model/batch.ts";
import { type JobRef, jobKey } from "../../../model/scheduler-records.ts";

/** The part of a job's head that is about parents and children. */
export interface Kinship {
  readonly parent?: { readonly JobID: string; readonly token?: string | undefined } | undefined;
  /** How many children it has had. */
  readonly children?: number | undefined;
  /** By the host's clock, unlike other stored times, since that is what a cron speaks of. */
  readonly launches?: { readonly nextMs?: number | undefined; readonly lastMs?: number | undefined } | undefined;
}

type Member = JobRef & Kinship & { readonly Status: string; readonly purged: boolean; readonly finishedAtMs?: number };

interface Family {
  pending: number;
  running: number;
  unfinished: number;
  members: number;
  readonly byToken: Map<string, JobRef>;
}

/** Sums over each parent's children, kept current so that no launch has to look at them all. */
export class Families {
  readonly #byParent = new Map<string, Family>();

  account(before: Member | undefined, after: Member | undefined): void {
    if (before) this.#add(before, -1);
    if (after) this.#add(after, 1);
  }

  /** As in Nomad, a child counts as dead after it has been collected too. */
  count(parent: Member): ChildCounts {
    const { pending = 0, running = 0 } = this.#byParent.get(jobKey(parent)) ?? {};
    return { Pending: pending, Running: running, Dead: Math.max(0, (parent.children ?? 0) - pending - running) };
  }

  /** A child that was told to stop counts until its tasks are gone. */
  hasUnfinishedChild(parent: JobRef): boolean {
    return (this.#byParent.get(jobKey(parent))?.unfinished ?? 0) > 0;
  }

  childWithToken(parent: JobRef, token: string): JobRef | undefined {
    return this.#byParent.get(jobKey(parent))?.byToken.get(token);
  }

  #add({ Namespace, JobID, parent, Status, purged, finishedAtMs }: Member, sign: 1 | -1): void {
    if (!parent) return;
    const key = jobKey({ Namespace, JobID: parent.JobID });
    const family = this.#byParent.get(key) ?? { pending: 0, running: 0, unfinished: 0, members: 0, byToken: new Map() };
    if (Status === "pending" || Status === "running") family[Status] += sign;
    if (finishedAtMs === undefined) family.unfinished += sign;
    family.members += sign;
    if (parent.token && !purged) {
      if (sign > 0) family.byToken.set(parent.token, { Namespace, JobID });
      else family.byToken.delete(parent.token);
    }
    if (family.members > 0) this.#byParent.set(key, family);
    else this.#byParent.delete(key);
  }
}
