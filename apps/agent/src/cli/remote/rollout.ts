import type { ApiClient } from "./api-client.ts";
import type { JobAddress } from "./find.ts";
import { followToEnd } from "./job-end.ts";
import { followRollout } from "./monitor.ts";
import type { ConnectionOptions } from "./settings.ts";

export interface WriteOptions extends ConnectionOptions {
  readonly detach?: boolean;
  /** For the end of a batch job. */
  readonly wait?: boolean;
}

export interface Written {
  readonly EvalID: string;
  readonly Warnings?: string;
}

/** Follows a write for as long as the flags ask. */
export async function finishRollout(
  api: ApiClient,
  job: JobAddress,
  { EvalID }: Written,
  options: WriteOptions,
): Promise<void> {
  if (options.wait) await followToEnd(api, job, EvalID);
  else if (!options.detach && EvalID) await followRollout(api, job, EvalID);
}
