import type { ScopedBlock } from "@cgwarden/hcl";
import { charge } from "@cgwarden/hcl/internal";
import { type Problems, placeOf, setPlace } from "../problems.ts";
import { secret, vault } from "../schema/access.ts";
import { attribute, blank, block, blocks, type Fields, label, type Struct } from "../schema/fields.ts";
import { job, periodicConfig, taskGroup } from "../schema/job.ts";
import { affinity, constraint } from "../schema/placement.ts";
import { networkResource } from "../schema/resources.ts";
import { changeScript, scalingPolicy, task, template } from "../schema/task.ts";

/** What HCL lets a block say beyond its API object, and how that is folded into the object. */
interface Shorthand {
  readonly fields?: Struct;
  readonly resolve: (object: Fields, problems: Problems, block: ScopedBlock) => void;
}

const FIVE_SECONDS = 5e9;

function listIn(object: Fields, name: string): Fields[] {
  return (object[name] ?? []) as Fields[];
}

function orNull(list: readonly Fields[]): readonly Fields[] | null {
  return list.length > 0 ? list : null;
}

function withDefaults(defaults: Fields): Shorthand {
  return {
    resolve(object) {
      for (const [name, value] of Object.entries(defaults)) object[name] ??= value;
    },
  };
}

/** `regexp = "x"` stands for `operator = "regexp"` and `value = "x"`. Of several, the last here wins. */
function withOperators(operators: readonly string[], fields: Struct = {}): Shorthand {
  return {
    fields: { ...Object.fromEntries(operators.map((name) => [name, attribute(name, "text")])), ...fields },
    resolve(object) {
      for (const name of operators) if (object[name]) Object.assign(object, { Operand: name, RTarget: object[name] });
      if (typeof object.Hosts === "boolean")
        Object.assign(object, { Operand: "distinct_hosts", RTarget: `${object.Hosts}` });
      if (object.Property) Object.assign(object, { Operand: "distinct_property", LTarget: object.Property });
      object.Operand ||= "=";
    },
  };
}

const inheritedByTasks: Struct = { Vault: block("vault", vault), Secrets: blocks("secret", secret) };

function handDown(parent: Fields, tasks: readonly Fields[], block: ScopedBlock): void {
  if (!parent.Vault && !parent.Secrets) return;
  charge(block.scope, (tasks.length * JSON.stringify([parent.Vault, parent.Secrets]).length) / 4, block);
  for (const each of tasks) {
    each.Vault ??= parent.Vault;
    each.Secrets = orNull([...listIn(each, "Secrets"), ...listIn(parent, "Secrets")]);
  }
}

function resolveJob(object: Fields, _: Problems, block: ScopedBlock): void {
  object.ID ??= object.Label;
  object.Name ??= object.Label;
  const ownGroups = listIn(object, "Tasks").map((alone) => {
    const group = { ...blank(taskGroup), Name: alone.Name, Tasks: [alone] };
    setPlace(group, undefined, placeOf(alone));
    return group;
  });
  object.TaskGroups = orNull([...ownGroups, ...listIn(object, "TaskGroups")]);
  const tasks = listIn(object, "TaskGroups").flatMap((group) => listIn(group, "Tasks"));
  handDown(object, tasks, block);
}

function resolveGroup(object: Fields, problems: Problems, block: ScopedBlock): void {
  handDown(object, listIn(object, "Tasks"), block);
  const scaling = object.Scaling as Fields | null;
  if (!scaling) return;
  scaling.Type ||= "horizontal";
  if (scaling.Max === null) problems.add("A group's scaling block needs max.", placeOf(scaling));
  if (scaling.Type !== "horizontal") problems.add(`A group's scaling type is "horizontal".`, placeOf(scaling, "Type"));
}

function resolveTask(object: Fields, problems: Problems): void {
  const identities = listIn(object, "Identities");
  object.Identity = identities.find(({ Name }) => Name === "" || Name === "default") ?? null;
  if (object.Identity) object.Identities = identities.filter((each) => each !== object.Identity);
  for (const policy of listIn(object, "ScalingPolicies")) {
    const resource = `${policy.Resource}`.toLowerCase();
    if (resource !== "cpu" && resource !== "mem") problems.add('A task scales "cpu" or "mem".', placeOf(policy));
    policy.Type ||= `vertical_${resource}`;
    delete policy.Resource;
  }
}

function splitPorts(object: Fields): void {
  const ports = listIn(object, "DynamicPorts");
  if (ports.length === 0) return;
  object.ReservedPorts = orNull(ports.filter(({ Value }) => Number(Value) > 0));
  object.DynamicPorts = orNull(ports.filter(({ Value }) => Number(Value) <= 0));
}

function markCron(object: Fields): void {
  if (object.Spec !== null || object.Specs !== null) object.SpecType = "cron";
}

const VALUE_OPERATORS = ["version", "semver", "regexp"];

export const SHORTHANDS: ReadonlyMap<Struct, Shorthand> = new Map([
  [job, { fields: { ...inheritedByTasks, Label: label, Tasks: blocks("task", task) }, resolve: resolveJob }],
  [taskGroup, { fields: inheritedByTasks, resolve: resolveGroup }],
  [
    task,
    { fields: { ScalingPolicies: blocks("scaling", { ...scalingPolicy, Resource: label }) }, resolve: resolveTask },
  ],
  [affinity, withOperators([...VALUE_OPERATORS, "set_contains_any", "set_contains_all", "set_contains"])],
  [
    constraint,
    withOperators([...VALUE_OPERATORS, "set_contains"], {
      Hosts: attribute("distinct_hosts", "bool?"),
      Property: attribute("distinct_property", "text"),
    }),
  ],
  [networkResource, { resolve: splitPorts }],
  [periodicConfig, { resolve: markCron }],
  [vault, withDefaults({ Env: true, DisableFile: false, ChangeMode: "restart" })],
  [template, withDefaults({ ChangeMode: "restart", Perms: "0644", Splay: FIVE_SECONDS, ErrMissingKey: false })],
  [changeScript, withDefaults({ Args: [], Timeout: FIVE_SECONDS, FailOnError: false })],
]);
