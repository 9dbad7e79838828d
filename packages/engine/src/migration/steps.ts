import { type CpuSet, formatCpuSet } from "@cgwarden/core";
import type { Tree } from "../tree/tree.ts";

export type Step =
  | { readonly action: "rename"; readonly from: string; readonly to: string }
  | { readonly action: "prepare" }
  | { readonly action: "create"; readonly directory: string }
  | { readonly action: "resize"; readonly directory: string; readonly cores: CpuSet }
  | {
      readonly action: "move";
      readonly from: readonly string[];
      readonly to: string;
      /** Leaves the processes of child cgroups alone. */
      readonly shallow?: boolean;
      /** Leaves alone the processes that are in or below these. */
      readonly unlessIn?: readonly string[];
      readonly only?: readonly number[];
    }
  | { readonly action: "remove"; readonly directory: string };

export function describeStep({ layout }: Tree, step: Step): string {
  switch (step.action) {
    case "rename":
      return `rename ${step.from} to ${step.to}`;
    case "prepare":
      return `set up ${layout.splitParent ?? layout.lockDirectory}`;
    case "create":
      return `create ${step.directory}`;
    case "resize":
      return step.cores.length > 0
        ? `set the cores of ${step.directory} to ${formatCpuSet(step.cores)}`
        : `clear the cores of ${step.directory}`;
    case "move":
      return `move ${step.only ? `pid ${step.only.join(", ")}` : "the processes"} of ${step.from[0]} to ${step.to}`;
    case "remove":
      return `remove ${step.directory}`;
  }
}

export async function runStep(tree: Tree, step: Step): Promise<void> {
  const { fs, ledger } = tree;
  switch (step.action) {
    case "rename":
      return fs.rename(step.from, step.to);
    case "prepare":
      return tree.dialect.prepare();
    case "create":
      return void fs.createIfMissing(step.directory);
    case "resize": {
      if (!ledger) return;
      const mems = `${step.directory}/${ledger.files.mems}`;
      // Memory nodes first, so that a v1 cpuset which has cores is always one that can be joined.
      if (tree.layout.version === 1 && fs.readIfPresent(mems) === "") fs.writeIfPresent(mems, ledger.mems());
      return ledger.resize(step.directory, step.cores);
    }
    case "move":
      return fs.moveProcesses(() => {
        const found = step.shallow ? step.from.flatMap((it) => fs.ownProcesses(it)) : fs.processes(step.from);
        const settled = new Set(fs.processes(step.unlessIn ?? []));
        return found.filter((pid) => !settled.has(pid) && (step.only?.includes(pid) ?? true));
      }, step.to);
    case "remove":
      return tree.removeOnceEmpty(step.directory);
  }
}
