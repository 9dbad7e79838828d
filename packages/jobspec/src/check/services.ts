import { quote } from "@cgwarden/hcl/internal";
import { SECOND } from "../defaults.ts";
import type { Task, TaskGroup } from "../job.ts";
import { allServices, type Service, type ServiceCheck, servicesOf } from "../service.ts";
import type { Reporter } from "./reporter.ts";

const DNS_LABEL = /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/i;
const TYPES = ["http", "tcp", "grpc", "script"];
const ON_UPDATE = ["require_healthy", "ignore_warnings", "ignore"];
const KINDS = ["api-gateway", "ingress-gateway", "mesh-gateway", "terminating-gateway"];
const METHODS = /^(GET|HEAD|POST|PUT|PATCH|DELETE|CONNECT|OPTIONS|TRACE)$/i;
const THRESHOLDS = {
  SuccessBeforePassing: "success_before_passing",
  FailuresBeforeCritical: "failures_before_critical",
  FailuresBeforeWarning: "failures_before_warning",
} as const;

/** Nomad's rules for the services of a group and of its tasks. */
export function checkServices(group: TaskGroup, reporter: Reporter): void {
  const all = allServices(group);
  if (all.length === 0) return;
  const other = all.find(({ Provider }) => Provider !== all[0]?.Provider);
  if (other) reporter.report(other, "Provider", "the services of a group and its tasks must have the same provider.");
  const tasks = new Set(group.Tasks.map(({ Name }) => Name));
  checkOwned(group, reporter, ["alloc", "alloc_ipv6"]);
  for (const check of servicesOf(group).flatMap(({ Checks }) => Checks ?? [])) {
    const { TaskName, Type } = check;
    reporter.check(!TaskName || tasks.has(TaskName), check, "TaskName", `the group has no task ${quote(TaskName)}.`);
    reporter.check(TaskName || Type !== "script", check, "Type", 'a script check of a group needs a "task" to run in.');
  }
  const shared = portLabels(group);
  for (const task of group.Tasks) checkOfTask(task, shared, reporter.within("task", task));
}

function portLabels({ Networks }: Pick<TaskGroup, "Networks">): Set<string> {
  const ports = (Networks ?? []).flatMap((network) => [network.ReservedPorts ?? [], network.DynamicPorts ?? []].flat());
  return new Set(ports.map(({ Label }) => Label));
}

function checkOfTask(task: Task, shared: ReadonlySet<string>, reporter: Reporter): void {
  checkOwned(task, reporter, ["driver"]);
  const own = portLabels(task.Resources);
  const checkPort = (user: Service | ServiceCheck, label: string): void => {
    const isNumber = /^\d+$/.test(label);
    if (!label || shared.has(label) || own.has(label) || (isNumber && user.AddressMode === "driver")) return;
    const advice = isNumber ? ' In a task, a number needs address_mode = "driver".' : "";
    reporter.report(user, "PortLabel", `no network block has a port ${quote(label)}.${advice}`);
  };
  for (const service of servicesOf(task)) {
    reporter.check(service.TaskName === task.Name, service, "TaskName", "a task's service cannot name another task.");
    reporter.check(!service.Connect, service, "Connect", 'only a group\'s service can have a "connect" block.');
    checkPort(service, service.PortLabel);
    reporter.distinct(service.Checks ?? [], "Name", "check name");
    for (const check of service.Checks ?? []) {
      const isServices = !check.PortLabel && service.AddressMode !== "driver";
      if (check.Type !== "script" && !isServices) checkPort(check, check.PortLabel || service.PortLabel);
    }
  }
}

function checkOwned(owner: Task | TaskGroup, reporter: Reporter, ownModes: readonly string[]): void {
  const seen = new Set<string>();
  for (const service of servicesOf(owner)) {
    const { Name, PortLabel, Address, AddressMode, Provider } = service;
    const isValid = DNS_LABEL.test(Name.replace(/\$\{[\w.-]+\}/g, "ENV-VAR"));
    const rule = "up to 63 letters, digits and inner dashes";
    reporter.check(isValid, service, "Name", `a service's name is ${rule}, not ${quote(Name)}.`);
    const key = `${Name}\0${PortLabel}`;
    reporter.check(!seen.has(key), service, "Name", `the service ${quote(Name)} is given twice for the same port.`);
    seen.add(key);
    reporter.oneOf(service, "Provider", "provider", ["consul", "nomad"]);
    reporter.oneOf(service, "AddressMode", "address_mode", ["auto", "host", ...ownModes]);
    reporter.oneOf(service, "OnUpdate", "on_update", ON_UPDATE);
    reporter.check(!Address || AddressMode === "auto", service, "Address", 'address needs address_mode = "auto".');
    if (service.Kind && Provider === "consul") reporter.oneOf(service, "Kind", "kind", KINDS);
    for (const check of service.Checks ?? []) {
      checkCheck(check, service, reporter);
      // Nomad lets a group's check say "driver", and fails when it comes to run it.
      if (check.AddressMode) reporter.oneOf(check, "AddressMode", "a check's address_mode", ["host", ...ownModes]);
      if (Provider === "nomad") refuseConsuls(check, reporter);
    }
  }
}

function checkCheck(check: ServiceCheck, service: Service, reporter: Reporter): void {
  const { Type, Path, OnUpdate, CheckRestart } = check;
  if (!TYPES.includes(Type.toLowerCase())) reporter.oneOf(check, "Type", "a check's type", TYPES);
  reporter.atLeastTime(check, "Interval", "a check's interval", SECOND);
  reporter.atLeastTime(check, "Timeout", "a check's timeout", SECOND);
  reporter.oneOf(check, "OnUpdate", "on_update", ON_UPDATE);
  if (check.InitialStatus) reporter.oneOf(check, "InitialStatus", "initial_status", ["passing", "warning", "critical"]);
  reporter.check(Buffer.byteLength(check.Notes) <= 255, check, "Notes", "a check's notes are at most 255 bytes.");
  if (Type === "http")
    reporter.check(Path && !/^[a-z][\w+.-]*:/i.test(Path), check, "Path", 'an http check needs a path, such as "/".');
  if (Type === "script") {
    reporter.check(check.Command, check, "Command", "a script check needs a command.");
    for (const [field, name] of Object.entries(THRESHOLDS))
      reporter.check(!check[field as keyof typeof THRESHOLDS], check, field, `a script check cannot have ${name}.`);
  } else
    reporter.check(check.PortLabel || service.PortLabel, check, "PortLabel", "the check or its service needs a port.");
  if (!CheckRestart) return;
  reporter.atLeast(CheckRestart, "Limit", "check_restart's limit", 0);
  reporter.atLeastTime(CheckRestart, "Grace", "check_restart's grace", 0);
  reporter.check(
    OnUpdate !== "ignore" && (OnUpdate !== "ignore_warnings" || CheckRestart.IgnoreWarnings),
    check,
    "OnUpdate",
    `check_restart would restart for what on_update = ${quote(OnUpdate)} ignores.`,
  );
}

function refuseConsuls(check: ServiceCheck, reporter: Reporter): void {
  const refuse = (isUsed: unknown, field: string, what: string): void =>
    reporter.check(!isUsed, check, field, `${what} needs provider = "consul".`);
  refuse(/^(grpc|script)$/i.test(check.Type), "Type", `a ${check.Type} check`);
  refuse(check.OnUpdate === "ignore_warnings" || check.CheckRestart?.IgnoreWarnings, "OnUpdate", "ignore_warnings");
  refuse(check.AddressMode === "driver", "AddressMode", 'a check\'s address_mode = "driver"');
  refuse(
    check.Type === "http" && check.Method && !METHODS.test(check.Method),
    "Method",
    `the method ${quote(check.Method)}`,
  );
  refuse(check.TLSServerName, "TLSServerName", "tls_server_name");
  for (const [field, name] of Object.entries(THRESHOLDS)) refuse(check[field as keyof typeof THRESHOLDS], field, name);
}
