import { type CgroupEvent, type Clock, InvalidInputError, type PressureTrigger, type Release } from "@cgwarden/core";
import { errnoOf } from "@cgwarden/core/util";
import { isGone } from "../kernel/cgroupfs.ts";
import type { Dialect } from "../tree/dialect.ts";
import type { Location } from "../tree/layout.ts";
import { counterOf } from "./counters.ts";
import { watchPressure } from "./pressure.ts";

const EVENTS: readonly CgroupEvent[] = ["oomKill", "empty", "memoryHigh", "pidsMax"];
const POLL_MS = 250;
/** The limits on inotify watches, inotify instances and descriptors. */
const OUT_OF_WATCHES = ["ENOSPC", "EMFILE", "ENFILE", "ENOMEM"];

interface Subscription {
  /** Starts watching the group where it is now. */
  start(): Release;
  stop: Release | undefined;
  check?(): void;
}

/** Turns the kernel's hints into events. It watches only while someone listens, and polls only where it must. */
export class GroupEvents {
  readonly #dialect: Dialect;
  readonly #location: () => Location;
  #subscriptions: Map<unknown, Subscription & { readonly listeners: Set<() => void> }> | undefined;
  #wasPopulated = false;
  #activity: string | undefined;

  constructor(dialect: Dialect, location: () => Location) {
    this.#dialect = dialect;
    this.#location = location;
  }

  on(event: CgroupEvent, listener: () => void): Release {
    if (!EVENTS.includes(event)) throw new InvalidInputError("event", event, `expected one of ${EVENTS.join(", ")}`);
    return this.#subscribe(event, listener, (announce) => this.#follow(event, announce));
  }

  onPressure(trigger: PressureTrigger, listener: () => void): Release {
    return this.#subscribe(Symbol(), listener, (announce) => ({
      start: () => watchPressure(this.#dialect, this.#location(), trigger, announce),
      stop: undefined,
    }));
  }

  /** The listeners of one key share a watch. */
  #subscribe(key: unknown, listener: () => void, make: (announce: () => void) => Subscription): Release {
    this.#subscriptions ??= new Map();
    const subscriptions = this.#subscriptions;
    const listeners = subscriptions.get(key)?.listeners ?? new Set();
    if (listeners.size === 0) {
      // Later, so that a listener neither runs inside an operation nor breaks it by throwing.
      const subscription = make(() => {
        for (const each of listeners) queueMicrotask(() => listeners.has(each) && each());
      });
      subscription.stop = subscription.start();
      subscriptions.set(key, Object.assign(subscription, { listeners }));
    }
    const entry = (): void => listener();
    listeners.add(entry);
    return () => {
      if (!listeners.delete(entry) || listeners.size > 0) return;
      stop(subscriptions.get(key) as Subscription);
      subscriptions.delete(key);
    };
  }

  /** Reports whatever has happened and has not been reported yet. */
  flush(): void {
    if (this.#subscriptions) for (const subscription of this.#subscriptions.values()) subscription.check?.();
  }

  /** Follows the group to new directories, or goes on after `pause`. */
  rewatch(): void {
    this.pause();
    for (const subscription of this.#subscriptions?.values() ?? []) subscription.stop = subscription.start();
  }

  notePopulated(): void {
    this.#wasPopulated = true;
  }

  pause(): void {
    if (this.#subscriptions) for (const subscription of this.#subscriptions.values()) stop(subscription);
  }

  #follow(event: CgroupEvent, announce: () => void): Subscription {
    const dialect = this.#dialect;
    const counter = event === "empty" ? undefined : counterOf(dialect, event);
    let count = 0;
    const hasHappened = (): boolean => {
      if (!counter) return this.#becameEmpty();
      const before = count;
      count = counter.read(this.#location()) ?? before;
      return count > before;
    };
    const watch = (location: Location): Release | undefined => {
      if (counter) {
        count = counter.read(location) ?? 0;
        return counter.watch(location, check);
      }
      this.#activity = dialect.lifecycle.activity(location);
      this.#wasPopulated = dialect.lifecycle.isPopulated(location);
      return dialect.lifecycle.watchPopulated?.(location, check);
    };
    const check = (): void => {
      try {
        if (subscription.stop && hasHappened()) announce();
      } catch {
        // A callback has nobody to throw to. The next hint reads again, and the group's own methods report the fault.
      }
    };
    const start = (): Release => {
      let release: Release | undefined;
      try {
        release = watch(this.#location());
      } catch (error) {
        if (!isGone(error) && !OUT_OF_WATCHES.includes(errnoOf(error) ?? "")) throw error;
      }
      // It may have happened between the read and the watch.
      queueMicrotask(check);
      return release ?? poll(dialect.fs.ports.clock, check);
    };
    const subscription: Subscription = { start, check, stop: undefined };
    return subscription;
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

function stop(subscription: Subscription): void {
  subscription.stop?.();
  subscription.stop = undefined;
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
