export { bpf, type Pointer } from "./bpf.ts";
export { readControlFile, writeControlFile } from "./control-files.ts";
export { closeDescriptor, openDescriptor } from "./descriptors.ts";
export { tryLock } from "./lock.ts";
export { type SyscallName, syscallNumber } from "./numbers.ts";
export { watchPressure } from "./pressure.ts";
export { sendDatagram } from "./socket.ts";
export { addressOf, errnoName, type SyscallArgument, syscall, trySyscall } from "./syscall.ts";
export { type EventCounter, openEventCounter, type WatchOptions, watchDescriptor } from "./watch.ts";
