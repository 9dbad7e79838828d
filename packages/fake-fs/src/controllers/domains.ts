// v2's rules on which cgroups may hold processes: no internal processes, and threaded subtrees.
import { type Cgroup, THREADED_CONTROLLERS } from "../cgroup.ts";
import { fail } from "../errno.ts";

const hasDomainController = (controllers: Iterable<string>): boolean =>
  [...controllers].some((controller) => !THREADED_CONTROLLERS.includes(controller));

function canBeThreadRoot(cgroup: Cgroup): boolean {
  if (!cgroup.parent) return true;
  if (cgroup.isThreaded || hasDomainController(cgroup.subtreeControl)) return false;
  return ![...cgroup.children.values()].some((child) => !child.isThreaded && child.populated);
}

function isThreadRoot(cgroup: Cgroup): boolean {
  if (cgroup.isThreaded) return false;
  if (cgroup.processes.size > 0 && THREADED_CONTROLLERS.some((name) => cgroup.subtreeControl.has(name))) return true;
  for (const child of cgroup.children.values()) if (child.isThreaded) return true;
  return false;
}

function isValidDomain(cgroup: Cgroup): boolean {
  return cgroup.lineage().every((each) => !each.isThreaded && (each === cgroup || !each.parent || !isThreadRoot(each)));
}

export function typeOf(cgroup: Cgroup): string {
  if (cgroup.isThreaded) return "threaded";
  if (!isValidDomain(cgroup)) return "domain invalid";
  return isThreadRoot(cgroup) ? "domain threaded" : "domain";
}

export function checkCanHoldProcesses(cgroup: Cgroup): void {
  if (!isValidDomain(cgroup.domain)) fail("EOPNOTSUPP");
  if (cgroup.subtreeControl.size > 0 && !cgroup.isThreaded && !canBeThreadRoot(cgroup)) fail("EBUSY");
}

export function checkCanEnable(cgroup: Cgroup, controllers: readonly string[]): void {
  if (controllers.length === 0) return;
  if (!isValidDomain(cgroup.domain)) fail("EOPNOTSUPP");
  if (!cgroup.parent) return;
  if (hasDomainController(controllers)) {
    if (isThreadRoot(cgroup) || cgroup.isThreaded) fail("EOPNOTSUPP");
  } else if (canBeThreadRoot(cgroup) || cgroup.isThreaded) return;
  if (cgroup.processes.size > 0) fail("EBUSY");
}

export function makeThreaded(cgroup: Cgroup): void {
  const domain = cgroup.parent?.domain;
  if (cgroup.isThreaded || !domain) return;
  if (cgroup.populated || hasDomainController(cgroup.subtreeControl)) fail("EOPNOTSUPP");
  if (!isValidDomain(domain) || !canBeThreadRoot(domain)) fail("EOPNOTSUPP");
  for (const each of cgroup.subtree()) if (each === cgroup || each.isThreaded) each.domain = domain;
}
