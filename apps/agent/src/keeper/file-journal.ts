import { appendFileSync, readdirSync, readFileSync, unlinkSync } from "node:fs";
import { readBootId } from "../util/boot-id.ts";
import type { Journal, RunRecord } from "./host/journal.ts";
import { STREAMS, type StreamName } from "./host/logs/pipes.ts";
import { fifoPath, runFile } from "./paths.ts";

const SUFFIX = ".run";
const RECEIPT = '\n{"launched":true}';

/**
 * A file of JSON lines for each run. It is not synced: it has to outlast the keeper, and a crash of the host ends the
 * tasks anyway.
 */
export class FileJournal implements Journal {
  readonly #directory: string;
  readonly #bootId = readBootId();

  constructor(directory: string) {
    this.#directory = directory;
  }

  load(): ReturnType<Journal["load"]> {
    const ids = readdirSync(this.#directory).flatMap((name) =>
      name.endsWith(SUFFIX) ? name.slice(0, -SUFFIX.length) : [],
    );
    return new Map(
      ids.map((id) => {
        const lines = readFileSync(runFile(this.#directory, id, SUFFIX), "utf8").split("\n");
        const { bootId, ...record } = Object.assign({}, ...lines.map(parseLine));
        return [id, { ...record, isFromEarlierBoot: bootId !== this.#bootId }];
      }),
    );
  }

  append(id: string, facts: RunRecord): void {
    // The newline comes first, so that a line cut short by a full disk spoils no later one.
    const line = `\n${JSON.stringify({ bootId: this.#bootId, ...facts })}`;
    appendFileSync(runFile(this.#directory, id, SUFFIX), line, { mode: 0o600 });
  }

  receiptFor(id: string): { path: string; text: string } {
    return { path: runFile(this.#directory, id, SUFFIX), text: RECEIPT };
  }

  hasReceipt(id: string): boolean {
    return readFileSync(runFile(this.#directory, id, SUFFIX), "utf8").includes(RECEIPT);
  }

  fifoPath(id: string, stream: StreamName): string {
    return fifoPath(this.#directory, id, stream);
  }

  remove(id: string): void {
    for (const path of [...STREAMS.map((stream) => this.fifoPath(id, stream)), runFile(this.#directory, id, SUFFIX)]) {
      try {
        unlinkSync(path);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
      }
    }
  }
}

function parseLine(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}
