import { runContract as declareCases } from "@cgwarden/contract";
import type { BackendProvider } from "@cgwarden/core";
import type { FakeKernel } from "@cgwarden/fake-fs";
import { openCgroups } from "./open.ts";
import { systemPorts } from "./system-ports.ts";

export interface ContractOptions {
  /** Makes a fake kernel for each case. `"system"` is the real one: that needs root, and belongs in a virtual machine. */
  readonly kernel: (() => FakeKernel) | "system";
  /** By default, the one that suits the host. */
  readonly backend?: BackendProvider | undefined;
  /** A whole disk to set I/O limits on. By default 8:0, which a fake kernel has. */
  readonly disk?: { readonly major: number; readonly minor: number } | undefined;
}

/** The cases of `@cgwarden/contract`, on a backend that `openCgroups` opens. */
export function runContract(
  test: (name: string, body: () => Promise<void>) => unknown,
  options: ContractOptions,
): void {
  const { kernel, backend, disk } = options;
  declareCases(test, {
    kernel: kernel === "system" ? systemPorts() : kernel,
    open: (tree) => openCgroups({ ...tree, backend }),
    managed: backend === undefined,
    disk,
  });
}
