import { closeDescriptor } from "./descriptors.ts";
import { native } from "./native.ts";
import { syscall, trySyscall } from "./syscall.ts";

export interface WatchOptions {
  /** What to wait for. The default is `readable`, which includes the end of the input. */
  readonly until?: "readable" | "writable";
  /** Whether the watch keeps the process running. The default is true. */
  readonly keepAlive?: boolean;
}

// koffi ends a watch silently when its handle is collected.
const handles = new Set<unknown>();

/**
 * Calls `listener` on every turn of the event loop in which `descriptor` is ready, and makes it non-blocking.
 * A descriptor takes one watch at a time. Call the returned function before closing it.
 */
export function watchDescriptor(descriptor: number, listener: () => void, options: WatchOptions = {}): () => void {
  const handle = native().koffi.node.poll(descriptor, { [options.until ?? "readable"]: true }, () => {
    try {
      listener();
    } catch (error) {
      // koffi would leave the exception pending, to surface in some unrelated call.
      process.nextTick(() => {
        throw error;
      });
    }
  });
  handles.add(handle);
  if (options.keepAlive === false) handle.unref();
  return () => {
    if (handles.delete(handle)) handle.close();
  };
}

export interface EventCounter {
  readonly descriptor: number;
  close(): void;
}

const EFD_CLOEXEC = 0o2000000;
const EFD_NONBLOCK = 0o4000;

/** An eventfd that calls `listener` after it has been signalled, once or more. */
export function openEventCounter(listener: () => void, options: Pick<WatchOptions, "keepAlive"> = {}): EventCounter {
  const descriptor = syscall("eventfd2", 0, EFD_CLOEXEC | EFD_NONBLOCK);
  const count = Buffer.alloc(8);
  const drain = (): void => {
    if (trySyscall("read", descriptor, count, count.length) > 0) listener();
  };
  const stop = watchDescriptor(descriptor, drain, options);
  let open = true;
  return {
    descriptor,
    close() {
      if (!open) return;
      open = false;
      stop();
      closeDescriptor(descriptor);
    },
  };
}
