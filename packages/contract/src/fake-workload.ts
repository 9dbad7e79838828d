import { errnoOf } from "@cgwarden/core/util";
import type { FakeKernel } from "@cgwarden/fake-fs";
import { DEVICE_MINORS, type StartWorkload } from "./workload.ts";

async function succeeds(attempt: () => unknown, refusal: string): Promise<boolean> {
  try {
    attempt();
    return true;
  } catch (error) {
    if (errnoOf(error) === refusal) return false;
    throw error;
  }
}

export function fakeWorkloads(kernel: FakeKernel): StartWorkload {
  return async (group) => {
    const process = kernel.spawn();
    await group.addProcess(process.pid);
    return {
      pid: process.pid,
      isAlive: () => process.alive,
      cpus: () => process.cpus(),
      responds: async () => process.alive && !process.frozen,
      canOpen: (device) => succeeds(() => process.openDevice("c", 1, DEVICE_MINORS[device], "r"), "EPERM"),
      daemonize: () => succeeds(() => process.fork(), "EAGAIN"),
      async exhaustMemory() {
        const child = process.fork();
        child.allocate(2 ** 30);
        await child.exited;
      },
      async work() {
        process.allocate(2 ** 20);
        process.consume({ userMicros: 30_000, systemMicros: 10_000 });
      },
      strain: async () => process.consume({ userMicros: 50_000, throttledMicros: 950_000, stalledMicros: 950_000 }),
      async swell() {
        process.allocate(2 ** 22);
        process.allocate(-(2 ** 22));
      },
      storm: () => void process.fork({ forkStorm: true }),
      exit: () => process.exit(),
    };
  };
}
