import { isIP } from "node:net";
import { UserError } from "../../model/errors.ts";
import type { ConsulService } from "../../ports/consul.ts";
import { goDuration } from "../../util/go-duration.ts";
import { hostAndPort } from "./address.ts";
import type { PlannedCheck, PlannedService } from "./plan.ts";

/** How much longer than its interval a script's result stays good, as in Nomad. */
const SCRIPT_SLACK = 31e9;

/** What Nomad would register. Throws a `UserError` for a check or a tagged address that cannot be put into words. */
export function toConsulService(
  { id, service, host, port, checks }: PlannedService,
  namespace?: string,
): ConsulService {
  const tagged = Object.entries(service.TaggedAddresses ?? {}).map(([name, text]) => [name, taggedAddress(text, port)]);
  return {
    ...{ ID: id, Name: service.Name, Address: host, Port: port, Tags: service.Tags ?? [] },
    Namespace: namespace === "default" ? undefined : namespace || undefined,
    Kind: service.Kind || undefined,
    EnableTagOverride: Boolean(service.EnableTagOverride),
    Meta: { ...service.Meta, "external-source": "nomad" },
    Weights: service.Weights ? { Passing: service.Weights.Passing, Warning: service.Weights.Warning } : undefined,
    TaggedAddresses: Object.fromEntries(tagged),
    Checks: checks.map(toConsulCheck),
  };
}

function taggedAddress(text: string, port: number): { Address: string; Port: number } {
  if (isIP(text)) return { Address: text, Port: port };
  const [, bracketed, plain, digits] = /^(?:\[(.+)\]|([^:]+)):(\d+)$/.exec(text) ?? [];
  if (!digits) throw new UserError(`the tagged address ${JSON.stringify(text)} is neither an IP address nor host:port`);
  return { Address: bracketed ?? plain ?? "", Port: Number(digits) };
}

function toConsulCheck(planned: PlannedCheck): { CheckID: string } {
  const { check } = planned;
  const { Name, Notes, SuccessBeforePassing, FailuresBeforeCritical, FailuresBeforeWarning } = check;
  const fields = {
    ...{ Name, Notes, SuccessBeforePassing, FailuresBeforeCritical, FailuresBeforeWarning },
    ...{ Status: check.InitialStatus, Timeout: goDuration(check.Timeout) },
    ...(check.Type === "script" ? { TTL: goDuration(check.Interval + SCRIPT_SLACK) } : probeFields(planned)),
  };
  return { CheckID: planned.id, ...Object.fromEntries(Object.entries(fields).filter(([, value]) => value)) };
}

function probeFields({ check, endpoint }: PlannedCheck): object {
  if (typeof endpoint === "string")
    throw new UserError(`the check ${JSON.stringify(check.Name)} has no address: ${endpoint}`);
  const { Type, Protocol, Path, Method, Header, Body, GRPCUseTLS, TLSSkipVerify, TLSServerName } = check;
  const [address, Interval] = [hostAndPort(endpoint), goDuration(check.Interval)];
  if (Type === "tcp") return { Interval, TCP: address };
  if (Type === "grpc")
    return { Interval, GRPC: `${address}/${check.GRPCService}`, GRPCUseTLS, TLSSkipVerify, TLSServerName };
  return {
    Interval,
    HTTP: `${Protocol || "http"}://${address}${absolutePath(Path)}`,
    Method,
    Header,
    Body,
    TLSSkipVerify,
    TLSServerName,
  };
}

/** With its query, escaped. Whatever `path` says, the host stays the service's. */
export function absolutePath(path: string): string {
  const { pathname, search } = new URL(`http://host${path.startsWith("/") ? "" : "/"}${path}`);
  return pathname + search;
}
