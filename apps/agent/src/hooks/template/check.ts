import { type Template as Parsed, parseTemplate, TemplateError } from "@cgwarden/gotemplate";
import { suggest } from "@cgwarden/hcl/internal";
import type { Template } from "@cgwarden/jobspec";
import { messageOf } from "../../model/errors.ts";
import { signalNamed } from "../../model/signals.ts";
import { LACKING_FUNCTIONS, PURE_FUNCTIONS } from "./functions/names.ts";
import { dataFunctions } from "./sources/all.ts";
import type { Rendering } from "./sources/source.ts";

const MOST_PROBLEMS = 5;
const KNOWN: ReadonlySet<string> = new Set([...PURE_FUNCTIONS, ...Object.keys(dataFunctions({} as Rendering))]);
const LACKING: ReadonlySet<string> = new Set([
  ...LACKING_FUNCTIONS,
  ..."caLeaf caRoots connect exportedServices importedServices partitions peerings plugin writeToFile".split(" "),
]);

/** What is wrong with a template. Its `source` can be judged only once it is there. */
export function checkTemplate(template: Template): string[] {
  const { problems } = parseChecked(template.EmbeddedTmpl, template);
  if (template.SourcePath && template.EmbeddedTmpl) problems.push("a template has source or data, not both.");
  try {
    if (template.ChangeMode === "signal" && template.ChangeSignal) signalNamed(template.ChangeSignal);
  } catch (error) {
    problems.push(`change_signal names an ${messageOf(error)}.`);
  }
  return problems;
}

/** With no problems, it is parsed. */
export function parseChecked(text: string, block: Template): { parsed?: Parsed; problems: string[] } {
  try {
    const parsed = parseTemplate(text, { leftDelimiter: block.LeftDelim, rightDelimiter: block.RightDelim });
    const unknown = [...parsed.functions].filter(([name]) => !KNOWN.has(name)).slice(0, MOST_PROBLEMS);
    const problems = unknown.map(([name, { line }]) => {
      const verdict = LACKING.has(name) ? "is not supported." : `is not defined.${suggest(name, [...KNOWN])}`;
      return `the function "${name}" on line ${line} of the template ${verdict}`;
    });
    return problems.length > 0 ? { problems } : { parsed, problems };
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error;
    return { problems: [`line ${error.line} of the template cannot be parsed: ${error.reason}.`] };
  }
}
