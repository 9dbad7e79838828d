/** What a guest, or a test process, tells the runner. Events share one stream with ordinary output. */
export type GuestEvent =
  | { readonly type: "output"; readonly line: string }
  | { readonly type: "file-start" }
  | { readonly type: "file-exit"; readonly status: number }
  /** node:test has nothing more to run in this file. */
  | { readonly type: "tests-end" }
  | {
      readonly type: "test";
      readonly name: string;
      readonly outcome: Outcome;
      readonly ms: number;
      readonly detail?: string;
    }
  | { readonly type: "done"; readonly status: number };

export type Outcome = "passed" | "failed" | "skipped";

/** ASCII's record separator. An event may follow output that lacks its newline. */
const marker = "\x1e";

export function encodeEvent(event: GuestEvent): string {
  return `${marker}${JSON.stringify(event)}\n`;
}

export function decodeLine(line: string): GuestEvent[] {
  const at = line.lastIndexOf(`${marker}{"type":`);
  if (at === -1) return [{ type: "output", line }];
  try {
    const event = JSON.parse(line.slice(at + 1)) as GuestEvent;
    return at === 0 ? [event] : [{ type: "output", line: line.slice(0, at) }, event];
  } catch {
    return [{ type: "output", line }];
  }
}
