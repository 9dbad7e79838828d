import { FunctionError, type Functions, func, Struct, typed, type Value, variadic } from "@cgwarden/gotemplate";
import { UserError } from "../../../model/errors.ts";
import type { Variable, VariableMetadata } from "../../../model/variable.ts";
import { goTime } from "../functions/time.ts";
import { type NomadRead, nomadQuery } from "./nomad-query.ts";
import type { Rendering } from "./source.ts";
import { partsOf, sortedBy } from "./values.ts";

const PATH = /^\/?(?<path>[^@]*)(@(?<namespace>[\w-]+|\*)(\.(?<region>[\w-]+))?)?$/;

export function nomadVariableFunctions(rendering: Rendering): Functions {
  function read<T>(kind: string, written: string, askFor: (path: string) => NomadRead<T>["ask"]): T | undefined {
    const { Namespace, Job } = rendering.scope.allocation;
    const { path = "", namespace = Namespace, region = Job.Region } = partsOf(PATH, written);
    const name = `nomad.var.${kind}(${path}@${namespace}.${region})`;
    return rendering.read(nomadQuery(rendering, { name, namespace, region, isSecret: true, ask: askFor(path) }));
  }
  const trimmed = (path: string): string => path.trim().replace(/^\/+|(?<!\/)\/+$/g, "");
  const list = (kind: string, askFor: typeof askForList): Functions[string] =>
    variadic([], "string", ([prefix = "", ...more]) => {
      if (more.length > 0) throw new FunctionError("it takes one prefix, or none for all variables");
      return typed("[]*dependency.NomadVarMeta", (read(kind, prefix, askFor) ?? []).map(metadataOf));
    });
  return {
    nomadVar: func(["string"], (path) => {
      const variable = path && read("block", trimmed(path), askForVariable);
      return variable ? itemsOf(variable) : null;
    }),
    nomadVarExists: func(["string"], (path) => Boolean(path && read("get", trimmed(path), askIfExists))),
    nomadVarList: list("list", askForList),
    nomadVarListSafe: list("list.block", askForSome),
  };
}

function askForVariable(path: string): NomadRead<Variable>["ask"] {
  return async (workloads, query) => {
    const answer = await workloads.variable(path, query);
    const never = !answer.value && workloads.whyNeverSet(path);
    if (never) throw new UserError(never);
    return answer;
  };
}

function askIfExists(path: string): NomadRead<boolean>["ask"] {
  return async (workloads, query) => {
    const { value, index } = await workloads.variable(path, query);
    return { value: value !== undefined, index };
  };
}

function askForList(prefix: string): NomadRead<readonly VariableMetadata[]>["ask"] {
  return (workloads, query) => workloads.variables(prefix.replace(/^\/+$/, ""), query);
}

function askForSome(prefix: string): NomadRead<readonly VariableMetadata[]>["ask"] {
  return async (workloads, query) => {
    const { value, index } = await askForList(prefix)(workloads, query);
    const never = !value?.length && workloads.whyNeverSet(prefix);
    if (never) throw new UserError(never);
    return { value: value?.length ? value : undefined, index };
  };
}

function itemsOf(variable: Variable): Value {
  const pairs = sortedBy(Object.entries(variable.Items), ([key]) => key);
  const Metadata = func([], () => metadataOf(variable));
  const Parent = func(
    [],
    (): Value =>
      new Struct("*dependency.NomadVariable", { ...metadataOf(variable).fields, Items: items }, { Metadata }),
  );
  const item = (Key: string, Value: string): Struct =>
    new Struct(
      "dependency.NomadVarItem",
      { Key, Value },
      { String: func([], () => Value), MarshalJSON: func([], () => JSON.stringify(Value)), Metadata, Parent },
    );
  const tuple = "struct { K string; V string }";
  const methods = {
    Keys: func([], () =>
      typed(
        "[]string",
        pairs.map(([key]) => key),
      ),
    ),
    Values: func([], () =>
      typed(
        "[]string",
        pairs.map(([, value]) => value),
      ),
    ),
    Tuples: func([], () =>
      typed(
        `[]${tuple}`,
        pairs.map(([K, V]) => new Struct(tuple, { K, V })),
      ),
    ),
    ItemsMap: func([], () => new Map(pairs)),
    ...{ Metadata, Parent },
  };
  const map = new Map(pairs.map(([key, value]) => [key, item(key, value)]));
  const items: Value = typed("dependency.NomadVarItems", map, { methods, zero: item("", "") });
  return items;
}

function metadataOf({ Namespace, Path, CreateIndex, ModifyIndex, CreateTime, ModifyTime }: VariableMetadata): Struct {
  const indexes = { CreateIndex: BigInt(CreateIndex), ModifyIndex: BigInt(ModifyIndex) };
  const fields = { Namespace, Path, ...indexes, CreateTime: timeOf(CreateTime), ModifyTime: timeOf(ModifyTime) };
  return new Struct("*dependency.NomadVarMeta", fields, { String: func([], () => Path) });
}

function timeOf(nanoseconds: number): Struct {
  const exact = BigInt(Math.round(nanoseconds));
  const methods = {
    String: func([], (run) => run.print(goTime(exact))),
    Time: func([], () => goTime(exact)),
    MarshalJSON: func([], () => `${exact}`),
  };
  return new Struct("dependency.nanoTime", {}, methods);
}
