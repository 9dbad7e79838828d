import { Tally } from "../../../model/job-summary.ts";
import type { JobSummary } from "../../../model/scheduler-records.ts";
import type { Edit, JobHead, RowMaps, Tables } from "./tables.ts";

/** Counts a job's allocations when it is first asked about, and from then on follows what is stored. */
export class Summaries {
  readonly #tables: Tables;
  readonly #tallies = new WeakMap<RowMaps, Tally>();

  constructor(tables: Tables) {
    this.#tables = tables;
  }

  follow(committed: readonly Edit[]): void {
    for (const edit of committed) {
      if (edit.table !== "allocations") continue;
      const { job, before, after } = edit as Edit<"allocations">;
      const tally = this.#tallies.get(this.#tables.of(job));
      tally?.add(before, -1);
      tally?.add(after, 1);
    }
  }

  /** Not inside a transaction, whose edits would be counted twice. */
  of(head: JobHead): JobSummary {
    const tables = this.#tables;
    const { job } = tables.version(head);
    const rows = tables.of(head);
    let tally = this.#tallies.get(rows);
    if (tally?.createIndex !== job.CreateIndex) {
      tally = new Tally(job, rows.allocations.values());
      this.#tallies.set(rows, tally);
    }
    return { ...tally.summary(job, head), Children: tables.families.count(head) };
  }
}
