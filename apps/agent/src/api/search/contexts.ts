import type { Job } from "@cgwarden/jobspec";
import type { Call } from "../route.ts";
import { allNamed, type Rules } from "../routes/named.ts";
import { NAMESPACES } from "../routes/namespaces.ts";
import { NODE_POOLS } from "../routes/node-pools.ts";
import { allPolicies } from "../routes/scaling-policies.ts";

/** Something that a search can find. */
export interface Findable {
  readonly ID: string;
  readonly Namespace?: string;
}

/** A name that a fuzzy search looks into, with the ids that lead to it. */
export interface Named {
  readonly context: string;
  readonly ID: string;
  readonly Scope?: readonly string[];
}

type Listed<T> = readonly T[] | Promise<readonly T[]>;

interface SearchContext {
  readonly all: (call: Call) => Listed<Findable>;
  /** Without it, a fuzzy search goes by the start of the id. */
  readonly names?: (call: Call, isAsked: (item: Findable) => boolean) => Promise<Named[]>;
}

function named<T extends Findable>(all: (call: Call) => Listed<T>, namesOf: (item: T) => Named[]): SearchContext {
  return { all, names: async (call, isAsked) => (await all(call)).filter(isAsked).flatMap(namesOf) };
}

const NEVER_HERE: SearchContext = { all: () => [] };

export const CONTEXTS: Readonly<Record<string, SearchContext>> = {
  jobs: named(({ agent }) => agent.state.jobs(), namesInJob),
  allocs: named(
    ({ agent }) => agent.state.allocations(),
    ({ Name, Namespace, ID }) => [{ context: "allocs", ID: Name, Scope: [Namespace, ID] }],
  ),
  nodes: named(
    ({ agent }) => [agent.node],
    ({ Name, ID }) => [{ context: "nodes", ID: Name, Scope: [ID] }],
  ),
  vars: named(variables, ({ Namespace, ID }) => [{ context: "vars", ID, Scope: [Namespace, ID] }]),
  namespaces: named(applied(NAMESPACES), ({ ID }) => [{ context: "namespaces", ID }]),
  node_pools: named(applied(NODE_POOLS), ({ ID }) => [{ context: "node_pools", ID, Scope: [ID] }]),
  evals: { all: ({ agent }) => agent.state.evaluations() },
  deployment: { all: ({ agent }) => agent.state.deployments() },
  scaling_policy: { all: allPolicies },
  plugins: NEVER_HERE,
  volumes: NEVER_HERE,
  host_volumes: NEVER_HERE,
};

function applied(rules: Rules): (call: Call) => Findable[] {
  return ({ agent }) => (agent.scheduler ? allNamed(agent, rules).map(({ Name }) => ({ ID: Name })) : []);
}

async function variables({ agent, signal }: Call): Promise<Required<Findable>[]> {
  const listed = await agent.variables?.list("*", "", { afterIndex: 0, signal });
  return listed?.value.map(({ Namespace, Path }) => ({ Namespace, ID: Path })) ?? [];
}

const CONFIG_NAMES = { image: "images", command: "commands", class: "classes" } as const;

function namesInJob(job: Job): Named[] {
  const names: Named[] = [];
  const add = (context: string, ID: unknown, ...scope: string[]): void => {
    if (typeof ID === "string") names.push({ context, ID, Scope: [job.Namespace, job.ID, ...scope] });
  };
  add("jobs", job.Name);
  for (const group of job.TaskGroups) {
    add("groups", group.Name);
    for (const service of group.Services ?? []) add("services", service.Name, group.Name);
    for (const task of group.Tasks) {
      add("tasks", task.Name, group.Name);
      for (const service of task.Services ?? []) add("services", service.Name, group.Name, task.Name);
      const isContainer = task.Config?.image !== undefined;
      for (const [key, context] of Object.entries(CONFIG_NAMES))
        if (isContainer === (key === "image")) add(context, task.Config?.[key], group.Name, task.Name);
    }
  }
  return names;
}
