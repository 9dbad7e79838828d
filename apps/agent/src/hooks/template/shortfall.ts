import type { TemplateFile } from "./template-file.ts";
import type { Watch } from "./watches.ts";

const MOST_NAMED = 3;

/** For an event: what the templates wait for or cannot watch, and why. Empty if all is well. */
export function describeShortfall(templates: readonly TemplateFile[]): string {
  const missing = templates.flatMap((template) => template.missing);
  const troubled = templates.flatMap(({ watches }) => watches).filter(({ problem }) => problem);
  const cause = troubled[0]?.problem?.message;
  if (missing.length > 0) return `Missing: ${named(missing)}${cause ? `: ${cause}` : ""}`;
  return cause ? `Cannot watch ${named(troubled)}, so its files stay as they are: ${cause}` : "";
}

/** Why the task should fail, if a source says so. `isStarting` is for one that has no files to go on with. */
export function fatalProblem(templates: readonly TemplateFile[], isStarting: boolean): string | undefined {
  const spent = templates.flatMap(({ watches }) => watches).find(({ problem }) => problem?.isFinal);
  // What comes after the first gap may have been asked for only because of it.
  const refused = templates.map(({ missing }) => missing[0]).find((watch) => isStarting && watch?.problem?.isLasting);
  const watch = spent ?? refused;
  return watch && `Template failed: ${watch.name}: ${watch.problem?.message}`;
}

function named(watches: readonly Watch[]): string {
  const names = [...new Set(watches.map(({ name }) => name))].sort();
  const rest = names.splice(MOST_NAMED).length;
  return [...names, ...(rest > 0 ? [`and ${rest} more`] : [])].join(", ");
}
