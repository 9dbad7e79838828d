import type { Job } from "@cgwarden/jobspec";
import { check, looseObject, maxLength, nullish, pipe, record, string } from "valibot";
import { AccessError } from "../../model/access-error.ts";
import { type Kind, type Named, registryOf } from "../registry.ts";
import type { ApiContext, Call } from "../route.ts";
import { listBy } from "./list.ts";
import { schedulerOf } from "./lookup.ts";

/** What sets namespaces and node pools apart. */
export interface Rules {
  readonly kind: Kind;
  readonly noun: string;
  readonly validName: RegExp;
  readonly nameRule: string;
  /** Those that exist without being applied. */
  implied(agent: ApiContext): ReadonlyMap<string, string>;
  /** Nomad's fields that cgwarden does not act on, each with its name in a file. */
  readonly unsupported: Readonly<Record<string, string>>;
}

const MOST_APPLIED = 1000;
const LONGEST_META = 8192;

const Specification = looseObject({
  Name: nullish(string(), ""),
  Description: nullish(pipe(string(), maxLength(256, "it is longer than 256 characters")), ""),
  Meta: nullish(
    pipe(
      record(string(), string()),
      check((meta) => JSON.stringify(meta).length <= LONGEST_META, `it is longer than ${LONGEST_META} characters`),
    ),
    null,
  ),
});

export function allNamed(agent: ApiContext, rules: Rules): Named[] {
  const implied = [...rules.implied(agent)].map(([Name, Description]): Named => {
    return { Name, Description, Meta: null, CreateIndex: 1, ModifyIndex: 1 };
  });
  return [...new Map([...implied, ...registryOf(agent).applied[rules.kind]].map((each) => [each.Name, each])).values()];
}

export function listNamed(call: Call, rules: Rules): Promise<Named[]> {
  schedulerOf(call);
  return listBy(call, allNamed(call.agent, rules), ({ Name }) => ({ ID: Name }), { order: "id" });
}

export function readNamed(call: Call, rules: Rules): Named {
  schedulerOf(call);
  const named = allNamed(call.agent, rules).find(({ Name }) => Name === call.id);
  if (!named) throw new AccessError(404, `${rules.noun} not found`);
  return named;
}

export async function applyNamed(call: Call, rules: Rules, fixed: readonly string[] = []): Promise<void> {
  schedulerOf(call);
  const { kind, noun } = rules;
  const { Name: written, Description, Meta, ...rest } = await call.body(Specification);
  const Name = written || call.id;
  if (call.id && call.id !== Name)
    throw new AccessError(400, `The ${noun} is "${Name}", but the URL names "${call.id}"`);
  if (!rules.validName.test(Name))
    throw new AccessError(400, `invalid name ${JSON.stringify(Name.slice(0, 200))}: ${rules.nameRule}`);
  if (fixed.includes(Name)) throw new AccessError(400, `modifying ${noun} "${Name}" is not allowed`);
  for (const [field, name] of Object.entries(rules.unsupported)) {
    if (saysSomething(rest[field])) throw new AccessError(400, `cgwarden does not support a ${noun}'s "${name}"`);
  }
  await change(call, kind, (applied, index) => {
    const CreateIndex = applied.find((each) => each.Name === Name)?.CreateIndex ?? index;
    const others = applied.filter((each) => each.Name !== Name);
    if (others.length >= MOST_APPLIED) throw new AccessError(400, `There can be at most ${MOST_APPLIED} ${noun}s`);
    return [...others, { Name, Description, Meta, CreateIndex, ModifyIndex: index }];
  });
}

export async function deleteNamed(call: Call, { kind, noun }: Rules, uses: (job: Job) => boolean): Promise<void> {
  const live = call.agent.state.jobs().filter((job) => job.Status !== "dead" && uses(job));
  if (live.length > 0) {
    const names = live.slice(0, 10).map(({ ID }) => ID);
    throw new AccessError(400, `${noun} "${call.id}" has non-terminal jobs; stop them first: ${names.join(", ")}`);
  }
  await change(call, kind, (applied) => applied.filter(({ Name }) => Name !== call.id));
}

async function change(
  call: Call,
  kind: Kind,
  edit: (applied: readonly Named[], index: number) => Named[],
): Promise<void> {
  const index = await registryOf(call.agent).change((applied, index) => ({ [kind]: edit(applied[kind], index) }));
  call.setHeader("X-Nomad-Index", String(index));
}

/** Nomad's CLI sends empty blocks for what a file leaves out. */
function saysSomething(value: unknown): boolean {
  return typeof value === "object" && value !== null ? Object.values(value).some(saysSomething) : Boolean(value);
}
