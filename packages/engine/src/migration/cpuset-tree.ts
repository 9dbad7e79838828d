import type { CpuSet } from "@cgwarden/core";
import { sameSet, union } from "@cgwarden/core/util";
import { type CpusetNode, fitWithin } from "../cores/plan.ts";
import type { Situation, Target } from "./plan.ts";
import type { SurveyedCpuset, SurveyedGroup } from "./survey.ts";

/** Every cpuset under the parent as it will be after renames and removals, with the cores that it should end with. */
export function cpusetTree(
  { layout, survey, renames }: Situation,
  { all, shared, kept }: Target,
  cores: CpuSet | undefined,
  removals: readonly string[],
  renamed: (path: string) => string,
): CpusetNode {
  const isV2 = layout.version === 2;
  const groups = new Map(kept.map((group) => [layout.within("", group.name).slice(1), group]));
  const owners = kept.filter((group) => group.cores.length > 0);
  const held = union(...owners.map((group) => group.cores));
  const gone = new Set(removals);
  const node = (found: SurveyedCpuset, wanted: CpuSet, choose?: (child: SurveyedCpuset) => CpusetNode): CpusetNode => {
    const follow = (child: SurveyedCpuset): CpusetNode => {
      const follows = child.cpus.length > 0 && sameSet(child.cpus, found.cpus);
      return node(child, follows ? wanted : fitWithin(child.cpus, wanted));
    };
    const isLeftAlone = !choose && sameSet(found.cpus, wanted);
    const children = found.children.filter((child) => !isLeftAlone && !gone.has(child.directory)).map(choose ?? follow);
    return { directory: renamed(found.directory), current: found.cpus, wanted, children };
  };
  const owner = (leaf: SurveyedCpuset): CpusetNode =>
    node(leaf, groups.get(leaf.name)?.cores ?? fitWithin(leaf.cpus, held));
  const sharer = (leaf: SurveyedCpuset): CpusetNode => {
    if (isV2 && leaf.cpus.length === 0) return node(leaf, []);
    return node(leaf, groups.get(leaf.name)?.isConfined ? fitWithin(leaf.cpus, shared) : shared);
  };
  const folder = (found: SurveyedCpuset): CpusetNode => {
    const today = renames.find(({ from }) => from === found.directory)?.to ?? found.directory;
    if (today === layout.share) return node(found, shared, sharer);
    if (today === layout.reserve) return node(found, held, owner);
    if (found.directory === layout.confined || found.directory === layout.adopted) return node(found, found.cpus);
    // A stranger's set changes only as far as the kernel demands, for the parent's to narrow.
    if (!survey.flatDirectories.includes(found.directory)) return node(found, fitWithin(found.cpus, all));
    const group = groups.get(found.name);
    if (!group) return node(found, shared.length > 0 ? shared : fitWithin(found.cpus, all));
    return node(found, group.cores.length > 0 ? group.cores : shared);
  };

  // A v1 parent that is yet to be made starts with every core; a v2 one inherits until it is given a set.
  const current = isV2 || survey.parent.cpus.length > 0 ? survey.parent.cpus : survey.available;
  const top = node({ ...survey.parent, cpus: current }, isV2 && !cores ? current : all, folder);
  const withFolder = (children: readonly CpusetNode[], directory: string, wanted: CpuSet): CpusetNode[] =>
    children.some((child) => child.directory === directory)
      ? [...children]
      : [...children, { directory, current: [], wanted, children: [] }];
  const children = withFolder(withFolder(top.children, layout.share, shared), layout.reserve, held).map((child) => {
    if (child.directory !== layout.reserve) return child;
    const add = (leaves: readonly CpusetNode[], { name, cores }: SurveyedGroup): CpusetNode[] =>
      withFolder(leaves, layout.within(layout.reserve, name), cores);
    return { ...child, children: owners.reduce(add, child.children) };
  });
  return { ...top, children };
}
