import {
  type BackendOptions,
  type BackendProvider,
  type CpuSet,
  InvalidInputError,
  type ManagedBackend,
  parseCpuSet,
  UnfitHostError,
} from "@cgwarden/core";
import { migrateTree, openTree } from "../migration/set-up.ts";
import { type ParentPath, parseParent } from "../names.ts";
import { Backend } from "./backend.ts";
import { OPTIONAL_CONTROLLERS } from "./controllers.ts";
import type { Dialect } from "./dialect.ts";
import { Tree } from "./tree.ts";

/** A whole backend from one version's dialect. `describe` looks at the host, throws if it is unfit, and writes nothing. */
export function defineProvider(
  defaultParent: string,
  describe: (options: BackendOptions, parent: ParentPath) => Dialect,
): Required<BackendProvider<ManagedBackend>> {
  const begin = (options: BackendOptions): { tree: Tree; cores: CpuSet | undefined } => {
    const parent = parseParent(options.parent ?? defaultParent);
    const cores = options.cores === undefined ? undefined : parseCpuSet(options.cores, "cores");
    if (cores?.length === 0) throw new InvalidInputError("cores", options.cores, "expected at least one core");
    const unknown = options.controllers?.find((name) => !OPTIONAL_CONTROLLERS.includes(name));
    if (unknown !== undefined)
      throw new InvalidInputError("controller", unknown, `expected one of ${OPTIONAL_CONTROLLERS.join(", ")}`);
    const dialect = describe(options, parent);
    if (cores && !dialect.cpuset && !options.bestEffort) {
      const reason = dialect.refusal("cores", { cores: 1 }) as string;
      throw new UnfitHostError("missing-controller", `cannot keep groups to cores ${options.cores}`, reason);
    }
    return { tree: new Tree(dialect), cores };
  };
  return {
    async open(options) {
      const { tree, cores } = begin(options);
      const parent = options.parent ?? defaultParent;
      // A Nomad may be running on the folders that its own parent has already.
      const keepsFolders = tree.layout.lockDirectory.endsWith(`/${defaultParent}`) && tree.fs.exists(tree.layout.share);
      await openTree(tree, cores);
      return new Backend(tree, { parent, cores, keepsFolders });
    },
    async migrate(options) {
      const { tree, cores } = begin(options);
      return migrateTree(tree, cores, options.dryRun ?? false);
    },
  };
}
