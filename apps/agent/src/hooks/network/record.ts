import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { CniNetwork } from "../../cni/installation.ts";
import type { CniResult } from "./result.ts";

export interface PortMapping {
  readonly hostPort: number;
  readonly containerPort: number;
  readonly protocol: "tcp" | "udp";
  readonly hostIP?: string | undefined;
}

/** All that the plugins are told. They undo by the same, whatever the agent's settings have become. */
export interface Attachment {
  readonly network: CniNetwork;
  readonly folders: readonly string[];
  /** `CNI_ARGS`. */
  readonly args: string;
  readonly portMappings: readonly PortMapping[];
}

export interface NetworkState {
  readonly bootId: string;
  /** Absent for `mode = "none"`. */
  readonly attachment?: Attachment | undefined;
  /** How many plugins, from the first on, may have something to undo. */
  readonly begun: number;
  /** How many of those have said that they succeeded. */
  readonly added: number;
  /** The last of those gave this. */
  readonly result?: CniResult | undefined;
  /** It is whole, and nothing has been undone. */
  readonly isReady: boolean;
}

const ROOT = "network";
const STATE = "state.json";

/**
 * An allocation's folder in the agent's state. It says what to undo before that is made. Unlike the store, it is there
 * for whoever clears up after a `run` that was killed.
 */
export class NetworkRecord {
  readonly id: string;
  state: NetworkState | undefined;
  /** An earlier agent wrote the state, and a plugin that it started may be at work still. */
  isInherited: boolean;
  readonly #folder: string;

  constructor(stateDir: string, allocationId: string) {
    this.id = allocationId;
    this.#folder = join(stateDir, ROOT, allocationId);
    this.state = readState(this.pathOf(STATE));
    this.isInherited = this.state !== undefined;
  }

  static all(stateDir: string): NetworkRecord[] {
    const root = join(stateDir, ROOT);
    return (existsSync(root) ? readdirSync(root) : []).map((id) => new NetworkRecord(stateDir, id));
  }

  pathOf(name: string): string {
    return join(this.#folder, name);
  }

  /** Whole or not at all. With `flush` it outlasts a power cut, as some plugins' leases do. */
  write(name: string, text: string, { flush = false, mode = 0o644 } = {}): void {
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    writeFileSync(this.pathOf(`${name}.new`), text, { flush, mode });
    renameSync(this.pathOf(`${name}.new`), this.pathOf(name));
  }

  save(state: NetworkState, { flush = false } = {}): void {
    this.write(STATE, JSON.stringify(state), { flush, mode: 0o600 });
    this.state = state;
  }

  remove(): void {
    rmSync(this.#folder, { recursive: true, force: true });
    this.state = undefined;
  }
}

function readState(path: string): NetworkState | undefined {
  if (!existsSync(path)) return undefined;
  try {
    return JSON.parse(readFileSync(path, "utf8"));
  } catch (error) {
    // The host lost power before the file was on disk, and the namespace has gone down with it.
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}
