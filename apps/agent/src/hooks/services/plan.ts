import { createHash } from "node:crypto";
import { interpolate, type Resolver } from "@cgwarden/jobspec";
import type { Service, ServiceCheck } from "@cgwarden/jobspec/internal";
import { messageOf, UserError } from "../../model/errors.ts";
import { serviceIdPrefix } from "../../model/service.ts";
import type { Additions } from "../../ports/hook.ts";
import { goDuration } from "../../util/go-duration.ts";
import { type Endpoint, findEndpoint, type Networks } from "./address.ts";
import type { ServiceOwner } from "./owner.ts";

/** A service with its variables filled in and its address found. */
export interface PlannedService extends Endpoint {
  readonly id: string;
  /** `Tags` and `Meta` are the canary's while the allocation is one. */
  readonly service: Service;
  readonly checks: readonly PlannedCheck[];
}

export interface PlannedCheck {
  readonly id: string;
  readonly serviceName: string;
  readonly check: ServiceCheck;
  /** Or why it has none. A script needs none. */
  readonly endpoint: Endpoint | string;
}

/** Throws a `UserError` for a service that has no address. */
export function planServices(
  owner: ServiceOwner,
  additions: Additions,
  services: readonly Service[],
): PlannedService[] {
  const { ID, isCanary = false } = owner.scope.allocation;
  const [resolve, networks] = [owner.variables(additions), owner.networks(additions)];
  return services.map((written) => {
    const service = filledIn(written, resolve, isCanary);
    const { Name, PortLabel, AddressMode, Address, Checks } = service;
    const id = `${serviceIdPrefix(ID)}${owner.name}-${Name}-${PortLabel}`;
    const checks = (Checks ?? []).map((check) => ({
      ...{ id: checkId(id, check), serviceName: Name, check },
      endpoint: checkEndpoint(check, service, networks),
    }));
    try {
      return { id, service, checks, ...findEndpoint(AddressMode || "auto", PortLabel, Address, networks) };
    } catch (error) {
      throw new UserError(`the service "${Name}" has no address: ${messageOf(error)}`);
    }
  });
}

function checkEndpoint(check: ServiceCheck, service: Service, networks: Networks): Endpoint | string {
  if (check.Type === "script") return "";
  try {
    const mode = check.AddressMode || (service.Address ? "auto" : "host");
    return findEndpoint(mode, check.PortLabel || service.PortLabel, service.Address, networks);
  } catch (error) {
    return messageOf(error);
  }
}

/** The fields that Nomad fills in, and no others. */
function filledIn(service: Service, resolve: Resolver, isCanary: boolean): Service {
  const fill = (text = ""): string => interpolate(text, resolve);
  const fillMap = <From, To>(
    map: Readonly<Record<string, From>> | null,
    each: (value: From) => To,
  ): Record<string, To> =>
    Object.fromEntries(Object.entries(map ?? {}).map(([key, value]) => [fill(key), each(value)]));
  const { Tags, CanaryTags, Meta, CanaryMeta } = service;
  return {
    ...service,
    ...{ Name: fill(service.Name), PortLabel: fill(service.PortLabel), Address: fill(service.Address) },
    Tags: ((isCanary && CanaryTags?.length ? CanaryTags : Tags) ?? []).map(fill),
    Meta: fillMap(isCanary && Object.keys(CanaryMeta ?? {}).length > 0 ? CanaryMeta : Meta, fill),
    TaggedAddresses: fillMap(service.TaggedAddresses, fill),
    Checks: (service.Checks ?? []).map((check) => ({
      ...check,
      ...{ Name: fill(check.Name), Type: check.Type.toLowerCase(), PortLabel: fill(check.PortLabel) },
      ...{ Protocol: fill(check.Protocol), Method: fill(check.Method), Path: fill(check.Path) },
      ...{ Command: fill(check.Command), Args: check.Args?.map(fill) ?? null },
      ...{ Notes: fill(check.Notes), GRPCService: fill(check.GRPCService) },
      Header: check.Header && fillMap(check.Header, (values) => values?.map(fill) ?? null),
    })),
  };
}

/** The id that Nomad gives the check in Consul, so that a host can change from Nomad to us with its checks in place. */
function checkId(serviceId: string, check: ServiceCheck): string {
  const headers = Object.entries(check.Header ?? {}).map(([name, values]) => name + (values ?? []).join(""));
  const counted = (name: string, count: number): string => (count ? `${name}:${count}` : "");
  const parts = [
    ...[serviceId, check.Name, check.Type, check.Command, ...(check.Args ?? []), check.Path, check.Protocol],
    ...[check.PortLabel, goDuration(check.Interval), goDuration(check.Timeout), check.Method, check.Body],
    ...[check.OnUpdate, check.Notes, check.TLSSkipVerify ? "true" : "", check.TLSServerName, ...headers.sort()],
    ...[check.AddressMode, check.GRPCService, check.GRPCUseTLS ? "true" : ""],
    counted("success", check.SuccessBeforePassing),
    counted("failures", check.FailuresBeforeCritical),
    counted("failures-before-warning", check.FailuresBeforeWarning),
  ];
  return `_nomad-check-${createHash("sha1").update(parts.join("")).digest("hex")}`;
}
