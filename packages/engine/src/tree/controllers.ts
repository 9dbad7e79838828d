import type { OptionalController } from "@cgwarden/core";
import { type CgroupHost, type Limits, UnfitHostError } from "@cgwarden/core";
import { reservesCores } from "@cgwarden/core/util";

/** The controller behind a path into `Limits`, in v2's words. Absent if the value asks nothing of any. */
export function controllerOf(path: string, limits: Limits): string | undefined {
  if (path === "cores") return reservesCores(limits) ? "cpuset" : undefined;
  if (path === "cpuset.cpus" || path === "cpuset.mems") {
    return limits.cpuset?.[path === "cpuset.cpus" ? "cpus" : "mems"]?.trim() ? "cpuset" : undefined;
  }
  if (path === "numaNode") return "cpuset";
  if (path.startsWith("files.")) return path.split(".")[1];
  if (path === "devices") return limits.devices === "unrestricted" ? undefined : path;
  return path.slice(0, path.indexOf("."));
}

/** Why a host lacks a controller, and how to get it. */
export function explainAbsence({ missingControllers }: CgroupHost, controller: string, version: 1 | 2): string {
  const known = missingControllers?.find((missing) => missing.controller === controller);
  if (known) return `${known.problem}; ${known.remedy}`;
  return `the ${controller} controller is not available on cgroup v${version} here; \`cgwarden doctor\` says why`;
}

/** `whyMissing` explains a controller's absence and how to get it. */
export function requireControllers(needed: readonly string[], whyMissing: (name: string) => string | undefined): void {
  const reasons = needed.flatMap((controller) => whyMissing(controller) ?? []);
  if (reasons.length === 0) return;
  throw new UnfitHostError("missing-controller", reasons.join("; "), "or use best-effort mode to run without");
}

export const OPTIONAL_CONTROLLERS: readonly OptionalController[] = [
  "rdma",
  "misc",
  "net_cls",
  "net_prio",
  "perf_event",
];

export function notAskedFor(controller: string): string {
  return `the ${controller} controller is used only on request; open with controllers: ["${controller}"]`;
}
