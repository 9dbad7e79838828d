import type { Clock, Release } from "@cgwarden/core";
import { errnoOf } from "@cgwarden/core/util";
import { isGone } from "../kernel/cgroupfs.ts";
import type { Dialect } from "../tree/dialect.ts";
import type { Location } from "../tree/layout.ts";

export type EventName = "oomKill" | "empty";

const POLL_MS = 250;
/** The limits on inotify watches, inotify instances and descriptors. */
const OUT_OF_WATCHES = ["ENOSPC", "EMFILE", "ENFILE", "ENOMEM"];

/** Turns the kernel's hints into events. It watches only while someone listens, and polls only where it must. */
export class GroupEvents {
  readonly #dialect: Dialect;
  readonly #location: () => Location;
  readonly #listeners = { oomKill: new Set<() => void>(), empty: new Set<() => void>() };
  readonly #watches = new Map<EventName, Release>();
  #oomKills = 0;
  #wasPopulated = false;
  #activity: string | undefined;

  constructor(dialect: Dialect, location: () => Location) {
    this.#dialect = dialect;
    this.#location = location;
  }

  on(event: EventName, listener: () => void): Release {
    const listeners = this.#listeners[event];
    const entry = (): void => listener();
    if (listeners.size === 0) this.#watch(event);
    listeners.add(entry);
    return () => {
      if (listeners.delete(entry) && listeners.size === 0) this.#unwatch(event);
    };
  }

  /** Reports whatever has happened and has not been reported yet. */
  flush(): void {
    for (const event of this.#watches.keys()) this.#check(event);
  }

  /** Follows the group to new directories, or goes on after `pause`. */
  rewatch(): void {
    this.pause();
    for (const event of ["oomKill", "empty"] as const) if (this.#listeners[event].size > 0) this.#watch(event);
  }

  notePopulated(): void {
    this.#wasPopulated = true;
  }

  pause(): void {
    for (const event of [...this.#watches.keys()]) this.#unwatch(event);
  }

  #watch(event: EventName): void {
    const dialect = this.#dialect;
    const location = this.#location();
    const check = (): void => this.#check(event);
    let release: Release | undefined;
    try {
      if (event === "oomKill") {
        this.#oomKills = dialect.oomKills(location) ?? 0;
        release = dialect.watchOomKills(location, check);
      } else {
        this.#activity = dialect.lifecycle.activity(location);
        this.#wasPopulated = dialect.lifecycle.isPopulated(location);
        release = dialect.lifecycle.watchPopulated?.(location, check);
      }
    } catch (error) {
      if (!isGone(error) && !OUT_OF_WATCHES.includes(errnoOf(error) ?? "")) throw error;
    }
    this.#watches.set(event, release ?? poll(dialect.fs.ports.clock, check));
    // It may have happened between the read and the watch.
    queueMicrotask(check);
  }

  #unwatch(event: EventName): void {
    this.#watches.get(event)?.();
    this.#watches.delete(event);
  }

  #check(event: EventName): void {
    if (!this.#watches.has(event)) return;
    try {
      if (!(event === "oomKill" ? this.#killedMore() : this.#becameEmpty())) return;
    } catch {
      // A callback has nobody to throw to. The next hint reads again, and the group's own methods report the fault.
      return;
    }
    // Later, so that a listener neither runs inside an operation nor breaks it by throwing.
    const listeners = this.#listeners[event];
    for (const listener of listeners) queueMicrotask(() => listeners.has(listener) && listener());
  }

  #killedMore(): boolean {
    const before = this.#oomKills;
    this.#oomKills = this.#dialect.oomKills(this.#location()) ?? before;
    return this.#oomKills > before;
  }

  #becameEmpty(): boolean {
    const { lifecycle } = this.#dialect;
    const wasPopulated = this.#wasPopulated;
    this.#wasPopulated = lifecycle.isPopulated(this.#location());
    if (this.#wasPopulated) return false;
    // A process may come and go between two looks; the CPU time that it used gives it away.
    const before = this.#activity;
    this.#activity = lifecycle.activity(this.#location());
    return wasPopulated || (this.#activity !== undefined && this.#activity !== before);
  }
}

function poll(clock: Clock, check: () => void): Release {
  let cancel: Release;
  const arm = (): void => {
    cancel = clock.after(POLL_MS, () => {
      arm();
      check();
    });
  };
  arm();
  return () => cancel();
}
