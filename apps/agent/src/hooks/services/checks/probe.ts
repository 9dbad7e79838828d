import type { CheckStatus } from "../../../model/service.ts";

export interface Outcome {
  readonly status: CheckStatus;
  readonly output: string;
  readonly statusCode?: number | undefined;
  /** Something odd that did not decide the status. */
  readonly notice?: string;
}

/**
 * Makes one attempt, and calls `finish` with its outcome. What it returns is called once, at the end or when time is
 * up. That frees all it holds, and may give the outcome so far.
 */
export type Probe = (finish: (outcome: Outcome) => void) => () => Outcome | undefined;

/** Of a reply or a script's output. */
const KEPT_BYTES = 3072;

export function failure(output: string): Outcome {
  return { status: "failure", output };
}

/** The start of a stream, as text. */
export class Excerpt {
  readonly #chunks: Buffer[] = [];
  seenBytes = 0;

  readonly add = (chunk: Buffer): void => {
    if (this.seenBytes < KEPT_BYTES) this.#chunks.push(chunk.subarray(0, KEPT_BYTES - this.seenBytes));
    this.seenBytes += chunk.length;
  };

  get text(): string {
    return Buffer.concat(this.#chunks).toString();
  }
}
