import type { ManagedBackend, TreeOptions } from "@cgwarden/core";
import { createFakeKernel, type FakeKernel, type FakeKernelOptions } from "@cgwarden/fake-fs";
import { openCgroups } from "./open.ts";

/** The real backend on an in-memory kernel. It needs `@cgwarden/fake-fs`, but no root, Linux or native code. */
export async function openFakeCgroups(
  options: FakeKernelOptions & TreeOptions = {},
): Promise<{ readonly cgroups: ManagedBackend; readonly kernel: FakeKernel }> {
  const { parent, cores, bestEffort, controllers, ...kernelOptions } = options;
  const kernel = createFakeKernel(kernelOptions);
  return { cgroups: await openCgroups({ ports: kernel.ports, parent, cores, bestEffort, controllers }), kernel };
}
