import assert from "node:assert/strict";
import type { CgroupBackend, KernelPorts, TreeOptions } from "@cgwarden/core";
import type { FakeKernel } from "@cgwarden/fake-fs";
import { type Cases, type Context, until } from "./context.ts";
import { coreCases } from "./cores.ts";
import { extraCases } from "./extras.ts";
import { fakeWorkloads } from "./fake-workload.ts";
import { lifecycleCases } from "./lifecycle.ts";
import { limitCases } from "./limits.ts";
import { nestingCases } from "./nesting.ts";
import { startSystemWorkload } from "./system-workload.ts";

export interface ContractOptions {
  /** Makes a fake kernel for each case; or the real one's ports, which need root and belong in a virtual machine. */
  readonly kernel: (() => FakeKernel) | KernelPorts;
  /** Opens the backend under test. */
  open(options: TreeOptions & { readonly ports: KernelPorts }): Promise<CgroupBackend>;
  /** The backend is a `ManagedBackend`, so nested groups, budgets, events and the rarer limits are tested too. */
  readonly managed?: boolean | undefined;
  /** A whole disk to set I/O limits on. By default 8:0, which a fake kernel has. */
  readonly disk?: { readonly major: number; readonly minor: number } | undefined;
}

const PARENT = "contract.slice";

/**
 * Declares what every backend must do, as tests of any runner: pass it vitest's or `node:test`'s `test`. The cases
 * share a parent, so they must run one at a time. The host needs three cores.
 */
export function runContract(
  test: (name: string, body: () => Promise<void>) => unknown,
  options: ContractOptions,
): void {
  const cases: Cases = {
    ...limitCases,
    ...coreCases,
    ...lifecycleCases,
    ...(options.managed && ({ ...nestingCases, ...extraCases } as Cases)),
  };
  for (const [name, body] of Object.entries(cases)) test(name, () => runCase(body, options));
}

async function runCase(body: Cases[string], options: ContractOptions): Promise<void> {
  const { kernel, disk = { major: 8, minor: 0 } } = options;
  const fake = typeof kernel === "function" ? kernel() : undefined;
  const ports = fake?.ports ?? (kernel as KernelPorts);
  const opened: CgroupBackend[] = [];
  const openAgain = async (more: TreeOptions = {}): Promise<CgroupBackend> => {
    const cgroups = await options.open({ parent: PARENT, ports, ...more });
    opened.push(cgroups);
    return cgroups;
  };
  const cgroups = await openAgain();
  try {
    const all = (await cgroups.cores())?.all ?? [];
    assert.ok(all.length >= 3, "the contract needs cpusets and three cores");
    const start = fake ? fakeWorkloads(fake) : startSystemWorkload;
    await body({
      cgroups,
      openAgain,
      start,
      disk,
      all: all as Context["all"],
      until: (...it) => until(ports.clock, ...it),
    });
  } finally {
    for (const owner of opened) await owner.close();
    const janitor = await openAgain();
    for (const name of await janitor.list()) await (await janitor.open(name))?.destroy();
    await janitor.close();
  }
}
