import type { Release } from "@cgwarden/core";
import type { TlsConfig } from "./agent-config.ts";

/** Reads and checks the new files, and returns what puts them to use. */
type Prepare = (next: TlsConfig) => () => void;

interface Reloads {
  current: TlsConfig;
  readonly users: Set<Prepare>;
}

/** By the settings that the agent started with, which all its parts share. */
const reloads = new WeakMap<TlsConfig, Reloads>();

function reloadsOf(started: TlsConfig): Reloads {
  const found = reloads.get(started) ?? { current: started, users: new Set() };
  reloads.set(started, found);
  return found;
}

export function currentTls(started: TlsConfig): TlsConfig {
  return reloadsOf(started).current;
}

export function onTlsReload(started: TlsConfig, prepare: Prepare): Release {
  const { users } = reloadsOf(started);
  users.add(prepare);
  return () => void users.delete(prepare);
}

/** Has every user take up the files of `next`, or throws and changes none. */
export function reloadTls(started: TlsConfig, next: TlsConfig): void {
  const state = reloadsOf(started);
  for (const use of [...state.users].map((prepare) => prepare(next))) use();
  state.current = next;
}
