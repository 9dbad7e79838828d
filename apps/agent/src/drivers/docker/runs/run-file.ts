import {
  chmodSync,
  closeSync,
  constants,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { join } from "node:path";
import type { LogCursor } from "../logs/log-copy.ts";
import type { EngineResources, Whereabouts } from "../spec/resources.ts";

/** What the next agent must know of a run, with or without the engine. It is there before the container is. */
export interface RunState {
  readonly name?: string;
  readonly container?: string;
  readonly where?: Whereabouts;
  /** What the container's own cgroup was last given. */
  readonly resources?: EngineResources;
  /** Present once the engine has said that it started. */
  readonly pid?: number;
  readonly stopSignal?: string | undefined;
  /** On a network of its engine's. */
  readonly address?: { readonly ip: string; readonly isDefault: boolean } | undefined;
  readonly log?: LogCursor;
  /** Its start failed or its exit is recorded: all that is left is to remove it. */
  readonly isOver?: boolean;
}

const SUFFIX = ".run";
const KEPT = ["hosts", "resolv.conf"] as const;
/** One write within a page is whole or absent, however the writer dies, and needs no more room on a full disk. */
const PAGE_BYTES = 4096;

export class RunFile {
  readonly id: string;
  state: RunState = {};
  readonly #path: string;

  constructor(folder: string, id: string) {
    this.id = id;
    this.#path = join(folder, `${id}${SUFFIX}`);
  }

  static all(folder: string): RunFile[] {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const names = readdirSync(folder).filter((name) => name.endsWith(SUFFIX));
    return names.flatMap((name) => RunFile.find(folder, name.slice(0, -SUFFIX.length)) ?? []);
  }

  static find(folder: string, id: string): RunFile | undefined {
    const file = new RunFile(folder, id);
    if (!existsSync(file.#path)) return undefined;
    try {
      file.state = JSON.parse(readFileSync(file.#path, "utf8"));
    } catch (error) {
      // The host lost power before the file was on disk, and the container has gone down with it.
      if (!(error instanceof SyntaxError)) throw error;
    }
    return file;
  }

  save(change: RunState): void {
    this.state = { ...this.state, ...change };
    const descriptor = openSync(this.#path, constants.O_WRONLY | constants.O_CREAT, 0o600);
    try {
      writeSync(descriptor, JSON.stringify(this.state).padEnd(PAGE_BYTES), 0);
    } finally {
      closeSync(descriptor);
    }
  }

  /** Stores a file for the container to mount, for as long as the run is known, and gives its path. */
  keep(name: (typeof KEPT)[number], text: string): string {
    writeFileSync(`${this.#path}.${name}`, text);
    chmodSync(`${this.#path}.${name}`, 0o644);
    return `${this.#path}.${name}`;
  }

  remove(): void {
    for (const name of KEPT) rmSync(`${this.#path}.${name}`, { force: true });
    rmSync(this.#path, { force: true });
  }
}
