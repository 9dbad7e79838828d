import { useEffect, useState } from "preact/hooks";
import { Cell } from "../cell.ts";
import { get, pause, Refusal, session, stream } from "./client.ts";

/** Goes up whenever something has happened on the node. */
export const changes = new Cell(0);
export const isAway = new Cell(false);

/** The agent sends a heartbeat every 10 seconds. */
const SILENCE_MS = 25_000;
/** No index is this high, so the past is left out. */
const EVENTS = "event/stream?namespace=*&index=999999999999";

/** Follows the event stream until `signal`. A hidden tab lets go, as a browser has only six connections for a host. */
export async function followEvents(signal: AbortSignal): Promise<void> {
  for (; !signal.aborted; await pause(1000)) {
    if (document.hidden) continue;
    const attempt = new AbortController();
    const end = (): void => attempt.abort();
    document.addEventListener("visibilitychange", end, { signal: attempt.signal });
    signal.addEventListener("abort", end, { signal: attempt.signal });
    let watchdog = setTimeout(end, SILENCE_MS);
    let isFirst = true;
    await stream(EVENTS, attempt.signal, (text) => {
      clearTimeout(watchdog);
      watchdog = setTimeout(end, SILENCE_MS);
      isAway.value = false;
      if (isFirst || text !== "{}\n") changes.value++;
      isFirst = false;
    }).catch((error: unknown) => {
      if (error instanceof Refusal && error.status === 403) session.value++;
    });
    clearTimeout(watchdog);
    end();
    if (!document.hidden && !signal.aborted) isAway.value = true;
  }
}

export interface Loaded<T> {
  readonly value?: T;
  readonly refusal?: Refusal;
}

export interface Refresh {
  /** For figures, which change with no event. */
  readonly everyMs?: number;
  readonly onEvents?: boolean;
}

export function useApi<T>(path: string | undefined, refresh?: Refresh): Loaded<T> {
  return useLoaded(path, (signal) => get<T>(path ?? "", signal), refresh);
}

/** Keeps a value fresh for as long as `key` stays. While the agent is away, the last one is kept. */
export function useLoaded<T>(
  key: string | undefined,
  load: (signal: AbortSignal, last: T | undefined) => Promise<T>,
  { everyMs, onEvents = everyMs === undefined }: Refresh = {},
): Loaded<T> {
  const [state, setState] = useState<Loaded<T> & { key?: string }>({});
  useEffect(() => {
    if (key === undefined) return;
    const over = new AbortController();
    let [isStale, isLoading] = [false, false];
    let value: T | undefined;
    const refresh = async (): Promise<void> => {
      isStale = true;
      if (isLoading) return;
      isLoading = true;
      while (isStale && !over.signal.aborted) {
        isStale = false;
        const startedMs = performance.now();
        try {
          value = await load(over.signal, value);
          if (!over.signal.aborted) setState({ key, value });
        } catch (error) {
          if (error instanceof Refusal) setState({ key, refusal: error });
          else isStale = true;
        }
        // However much happens, the page takes no more than a fifth of the agent's time.
        await pause(Math.min(5000, Math.max(isAway.value ? 1000 : 150, 4 * (performance.now() - startedMs))));
      }
      isLoading = false;
    };
    void refresh();
    const timer = everyMs && setInterval(() => document.hidden || refresh(), everyMs);
    const leave = onEvents ? changes.listen(refresh) : undefined;
    return () => {
      over.abort();
      clearInterval(timer);
      leave?.();
    };
  }, [key]);
  return state.key === key ? state : {};
}
