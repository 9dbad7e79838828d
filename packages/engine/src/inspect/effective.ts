import type { IoDeviceLimits, Limit, Limits } from "@cgwarden/core";
import { defined } from "@cgwarden/core/util";

/** Field by field, the least of each. */
function tightest<T extends object>(sections: readonly (T | undefined)[]): T | undefined {
  const present = sections.filter((section) => section !== undefined);
  if (present.length === 0) return undefined;
  const least: Record<string, Limit> = {};
  for (const [key, limit] of present.flatMap((section) => Object.entries(defined(section)) as [string, Limit][])) {
    const known = least[key] ?? "max";
    least[key] = limit === "max" || (known !== "max" && known < limit) ? known : limit;
  }
  return least as T;
}

/** The caps that bind the first of `lineage`, whose ancestors follow it. Weights and protections are no caps. */
export function effectiveOf(lineage: readonly Limits[]): Limits {
  const quota = tightest(lineage.map(({ cpu }) => cpu && { quota: cpu.quota }))?.quota;
  const periodMicros = lineage.find(({ cpu }) => cpu?.quota === quota)?.cpu?.periodMicros;
  const disks = lineage.flatMap(({ io }) => io?.devices ?? []);
  const idOf = ({ major, minor }: IoDeviceLimits): string => `${major}:${minor}`;
  const rdma = [...new Set(lineage.flatMap((limits) => Object.keys(limits.rdma ?? {})))];
  return defined({
    cpu: quota === undefined ? quota : defined({ quota, periodMicros }),
    memory: tightest(
      lineage.map(
        ({ memory: it }) => it && { maxBytes: it.maxBytes, highBytes: it.highBytes, swapBytes: it.swapBytes },
      ),
    ),
    pids: tightest(lineage.map(({ pids }) => pids)),
    io: lineage.some(({ io }) => io?.devices)
      ? {
          devices: [...new Set(disks.map(idOf))].flatMap((id) => tightest(disks.filter((it) => idOf(it) === id)) ?? []),
        }
      : undefined,
    hugetlb: tightest(lineage.map(({ hugetlb }) => hugetlb)),
    rdma:
      rdma.length > 0
        ? Object.fromEntries(rdma.map((name) => [name, tightest(lineage.map((it) => it.rdma?.[name])) ?? {}]))
        : undefined,
    misc: tightest(lineage.map(({ misc }) => misc)),
  });
}
