/** One instance in Nomad's own catalogue, in its field names. */
export interface ServiceInstance {
  readonly ID: string;
  readonly ServiceName: string;
  readonly Namespace: string;
  readonly NodeID: string;
  readonly Datacenter: string;
  readonly JobID: string;
  readonly AllocID: string;
  readonly Tags: readonly string[];
  readonly Address: string;
  readonly Port: number;
}

export interface ServiceRegistration extends ServiceInstance {
  readonly CreateIndex: number;
  readonly ModifyIndex: number;
}

/** A service, with the tags of all its instances. */
export interface ServiceName {
  readonly ServiceName: string;
  readonly Tags: readonly string[];
}

export interface NamespaceServices {
  readonly Namespace: string;
  readonly Services: readonly ServiceName[];
}

/** Nomad's words, and Consul's `warning`. */
export type CheckStatus = "pending" | "success" | "warning" | "failure";

/** As Nomad's API has it, with `LastFailure` added. Times are Unix seconds. */
export interface CheckResult {
  readonly ID: string;
  /** `readiness` for a check that a deployment ignores. */
  readonly Mode: "healthiness" | "readiness";
  readonly Status: CheckStatus;
  readonly StatusCode?: number | undefined;
  readonly Output: string;
  readonly Timestamp: number;
  readonly Group: string;
  readonly Task?: string | undefined;
  readonly Service: string;
  readonly Check: string;
  readonly LastFailure?: { readonly Output: string; readonly Timestamp: number } | undefined;
}

/** How the id of each of an allocation's services starts, in Consul and in Nomad's catalogue. */
export function serviceIdPrefix(allocationId: string): string {
  return `_nomad-task-${allocationId}-`;
}

export function namesOf(instances: readonly ServiceInstance[]): NamespaceServices[] {
  const namespaces = new Map<string, Map<string, Set<string>>>();
  for (const { Namespace, ServiceName, Tags } of instances) {
    const services = namespaces.get(Namespace) ?? new Map<string, Set<string>>();
    const tags = services.get(ServiceName) ?? new Set();
    for (const tag of Tags) tags.add(tag);
    namespaces.set(Namespace, services.set(ServiceName, tags));
  }
  return [...namespaces].map(([Namespace, services]) => ({
    Namespace,
    Services: [...services].map(([ServiceName, tags]) => ({ ServiceName, Tags: [...tags] })),
  }));
}
