import { constants } from "node:fs";
import { closeDescriptor, openDescriptor } from "./descriptors.ts";
import { syscall, trySyscall } from "./syscall.ts";
import { watchDescriptor } from "./watch.ts";

const EPOLL_CLOEXEC = 0o2000000;
const EPOLL_CTL_ADD = 1;
const POLLPRI = 2;
const POLLERR = 8;

/** Sets a PSI trigger on a pressure file, and calls `listener` each time that it fires, until the file's cgroup goes. */
export function watchPressure(path: string, trigger: string, listener: () => void): () => void {
  const descriptors: number[] = [];
  let unwatch: (() => void) | undefined;
  const stop = (): void => {
    unwatch?.();
    for (const descriptor of descriptors.splice(0)) closeDescriptor(descriptor);
  };
  try {
    const file = openDescriptor(path, constants.O_RDWR);
    descriptors.push(file);
    syscall("write", file, trigger, trigger.length + 1);
    // The file is always readable, and the event loop cannot wait for POLLPRI. It can for an epoll that does.
    const epoll = syscall("epoll_create1", EPOLL_CLOEXEC);
    descriptors.push(epoll);
    syscall("epoll_ctl", epoll, EPOLL_CTL_ADD, file, new Uint8Array(Uint32Array.of(POLLPRI, 0, 0, 0).buffer));
    // The kernel tells of an event to the first who looks, which was the event loop, so being called is the event.
    unwatch = watchDescriptor(epoll, () => (hasFailed(file) ? stop() : listener()));
    return stop;
  } catch (error) {
    stop();
    throw error;
  }
}

function hasFailed(descriptor: number): boolean {
  const pollfd = Int32Array.of(descriptor, 0);
  trySyscall("ppoll", new Uint8Array(pollfd.buffer), 1, new Uint8Array(16), 0, 0);
  return (((pollfd[1] as number) >> 16) & POLLERR) !== 0;
}
