import type { GuestEvent, Outcome } from "../machine/events.ts";

/** Prints results as they come, and counts them. */
export class Tally {
  readonly counts: Record<Outcome, number> = { passed: 0, failed: 0, skipped: 0 };
  readonly #failures: string[] = [];
  readonly #print: (line: string) => void;

  constructor(print: (line: string) => void = console.log) {
    this.#print = print;
  }

  say(where: string, text: string): void {
    for (const line of text.trimEnd().split("\n")) this.#print(`[${where}] ${line}`);
  }

  record(where: string, file: string, outcome: Outcome, name: string, detail?: string): void {
    this.counts[outcome]++;
    if (outcome === "failed") this.#failures.push(`[${where}] ${file}: ${name}`);
    this.say(where, `  ${{ passed: "ok  ", failed: "FAIL", skipped: "skip" }[outcome]} ${name}`);
    if (detail) this.say(where, detail.replace(/^/gm, "       "));
  }

  summarise(): void {
    const { passed, failed, skipped } = this.counts;
    if (failed > 0) this.#print(`\nFailed:\n${this.#failures.join("\n")}`);
    this.#print(`\n${passed} passed, ${failed} failed${skipped > 0 ? `, ${skipped} skipped` : ""}`);
  }
}

/** Follows one run of one file. A file that does not end properly is a failure, whatever it reported before. */
export class FileRun {
  readonly #tally: Tally;
  readonly #where: string;
  readonly #file: string;
  readonly #startedAt = performance.now();
  readonly #outcomes = new Set<Outcome>();
  #ended = false;

  constructor(tally: Tally, where: string, file: string) {
    this.#tally = tally;
    this.#where = where;
    this.#file = file;
    tally.say(where, file);
  }

  accept(event: GuestEvent): void {
    if (event.type === "output") this.#tally.say(this.#where, `  | ${event.line}`);
    if (event.type === "tests-end") this.#ended = true;
    if (event.type !== "test") return;
    this.#outcomes.add(event.outcome);
    this.#tally.record(this.#where, this.#file, event.outcome, `${event.name} (${seconds(event.ms)})`, event.detail);
  }

  exited(status: number): void {
    if (status === 124) this.fail('ran out of time; "// timeout: SECONDS" sets the limit');
    else if (!this.#ended) this.fail(`exited with status ${status} before its tests ended`);
    else if (status !== 0 && !this.#outcomes.has("failed")) this.fail(`exited with status ${status}`);
    else if (this.#outcomes.size === 0) this.fail("ran no test");
    this.#tally.say(this.#where, `  ${this.#file} took ${seconds(performance.now() - this.#startedAt)}`);
  }

  fail(reason: string, detail?: string): void {
    this.#tally.record(this.#where, this.#file, "failed", reason, detail);
  }
}

function seconds(ms: number): string {
  return `${(ms / 1000).toFixed(1)} s`;
}
