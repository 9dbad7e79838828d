import { sleep } from "@cgwarden/core";
import { FunctionError, type Functions, func } from "@cgwarden/gotemplate";
import type { Resolver } from "@cgwarden/jobspec";
import { fileReader } from "../read-file.ts";
import type { Query, Rendering } from "./source.ts";

const FILE_POLL_MS = 2000;

/** The task's variables and files. */
export function taskFunctions(rendering: Rendering): Functions {
  let resolve: Resolver | undefined;
  function lookUp(name: string): string | undefined {
    resolve ??= rendering.scope.variables(rendering.additions, "task");
    return rendering.additions.secrets?.has(name) ? undefined : resolve(name);
  }
  return {
    env: func(["string"], (name) => lookUp(name) ?? ""),
    envOrDefault: func(["string", "string"], (name, otherwise) => lookUp(name) ?? otherwise),
    mustEnv: func(["string"], (name) => {
      const value = lookUp(name);
      if (value) return value;
      throw new FunctionError(`required environment variable ${name} is empty`);
    }),
    file: func(["string"], (path) => (path && rendering.read(fileQuery(rendering, path.trim()))) ?? ""),
  };
}

function fileQuery({ context, scope }: Rendering, path: string): Query<string> {
  const read = fileReader(context, scope, path);
  return {
    name: `file(${path})`,
    sharedBy: `${scope.allocation.ID}/${scope.task.Name}`,
    source: "file",
    isSecret: true,
    async next(previous, signal) {
      if (previous) await sleep(context.clock, FILE_POLL_MS, signal);
      return { value: await read() };
    },
  };
}
