import { fileFunctions, parseHcl, type Reference, Scope, type Source, standardFunctions } from "@cgwarden/hcl";
import { objectValue, quote, suggest } from "@cgwarden/hcl/internal";
import { Problems } from "../problems.ts";
import type { Fields } from "../schema/fields.ts";
import { job } from "../schema/job.ts";
import { decodeBlock } from "./decode.ts";
import { resolveLocals } from "./locals.ts";
import { resolveVariables, type VariableInputs } from "./variables.ts";

const TOP_LEVEL = ["job", "variable", "variables", "locals"];

export function readHclJob(source: Source, inputs: VariableInputs, baseDir: string | undefined): Fields {
  const { attributes, blocks } = parseHcl(source);
  const problems = new Problems();
  for (const each of attributes) problems.add(`${quote(each.name)} must be inside a block.`, each);
  for (const each of blocks.filter(({ type }) => !TOP_LEVEL.includes(type))) {
    const advice = suggest(each.type, TOP_LEVEL) || " A job file holds job, variable, variables and locals blocks.";
    problems.add(`A ${quote(each.type)} block cannot stand here.${advice}`, each);
  }
  problems.throwIfAny();
  const [jobBlock, second] = blocks.filter(({ type }) => type === "job");
  if (!jobBlock) problems.add("The file has no job block.", { source, start: 0 });
  if (second) problems.add("A file holds only one job.", second);

  const start = { source, start: 0 };
  const pure = new Scope({ functions: { ...standardFunctions, ...fileFunctions(undefined) } });
  const variables = objectValue(resolveVariables(blocks, inputs, pure, problems), pure, start);
  const functions = { ...standardFunctions, ...fileFunctions(baseDir) };
  const withVariables = pure.with("var", variables, { functions, onUndefined: keepForRunTime });
  const scope = withVariables.with("local", objectValue(resolveLocals(blocks, withVariables, problems), pure, start));
  const result = jobBlock ? decodeBlock({ ...jobBlock, scope }, job, problems) : {};
  problems.throwIfAny();
  return result;
}

/** A name that the file does not define, such as `${NOMAD_ALLOC_ID}` or `${attr.cpu.arch}`, is the runner's to fill in. */
function keepForRunTime({ source: { text }, start, end }: Reference): string {
  const name = text.slice(start, end);
  const opener = /\$\{ *$/.exec(text.slice(Math.max(0, start - 32), start))?.[0];
  if (opener === undefined) return `\${${name}}`;
  // Nomad looks one character too far for the closing brace, so "${A}}" gains a brace. Jobs that run there allow for it.
  const tail = /^.[ }]*/s.exec(text.slice(end, end + 32))?.[0] ?? "";
  const repeated = [...tail].map((char, index) => (index > 0 && char === "}" ? tail.slice(0, index) : ""));
  return `${opener}${name}${repeated.join("")}}`;
}
