import { quote } from "@cgwarden/hcl/internal";
import type { Template } from "../job.ts";
import { JobError } from "../problems.ts";
import type { Resolver } from "./interpolate.ts";

type TemplateText = Pick<Template, "EmbeddedTmpl" | "LeftDelim" | "RightDelim">;
type Part = string | { readonly env: string };

const ACTION =
  /\s*(?:\/\*(?:[^*]|\*(?!\/)){0,10000}\*\/|(env\s+)?("(?:[^"\\\n]|\\.){0,1000}"|`[^`]{0,1000}`))(\s+-|\s*)/y;
const MAX_PROBLEMS = 5;

/** Reads the part of Go's template language that needs no server: text, comments, strings and `env "NAME"`. */
export function parseTemplate(template: TemplateText): { parts: Part[]; problems: string[] } {
  const { EmbeddedTmpl: text } = template;
  const [open, close] = [template.LeftDelim || "{{", template.RightDelim || "}}"];
  const parts: Part[] = [];
  const problems: string[] = [];
  let [at, trimNext] = [0, false];
  while (problems.length < MAX_PROBLEMS) {
    const start = text.indexOf(open, at);
    const inside = start + open.length;
    const trimBefore = start >= 0 && /^-\s/.test(text.slice(inside, inside + 2));
    parts.push(trim(text.slice(at, start < 0 ? undefined : start), trimNext, trimBefore));
    if (start < 0) break;

    ACTION.lastIndex = inside + (trimBefore ? 1 : 0);
    const [matched, env, literal, tail = ""] = ACTION.exec(text) ?? [];
    const value = literal === undefined ? "" : unquote(literal);
    if (matched !== undefined && value !== undefined && text.startsWith(close, ACTION.lastIndex)) {
      parts.push(env ? { env: value } : value);
      [at, trimNext] = [ACTION.lastIndex + close.length, tail.endsWith("-")];
      continue;
    }
    const end = text.indexOf(close, inside);
    const where = `on line ${text.slice(0, start).split("\n").length} of the template`;
    at = end < 0 ? text.length : end + close.length;
    const advice = `Only text and ${open} env "NAME" ${close} are.`;
    if (end < 0) problems.push(`${quote(open)} ${where} is never closed.`);
    else
      problems.push(
        `the template directive ${text.slice(start, Math.min(at, start + 80))} ${where} is not supported. ${advice}`,
      );
  }
  return { parts, problems };
}

/** Go trims only these four, where JavaScript would take any Unicode space. */
function trim(text: string, atStart: boolean, atEnd: boolean): string {
  let [from, to] = [0, text.length];
  while (atStart && from < to && " \t\r\n".includes(text.charAt(from))) from++;
  while (atEnd && to > from && " \t\r\n".includes(text.charAt(to - 1))) to--;
  return text.slice(from, to);
}

function unquote(literal: string): string | undefined {
  try {
    return literal.startsWith("`") ? literal.slice(1, -1) : JSON.parse(literal);
  } catch {
    return undefined;
  }
}

/** The text of a template's file. A name with no value gives nothing. Throws `JobError` for any other directive. */
export function renderTemplate(template: TemplateText, resolve: Resolver): string {
  const { parts, problems } = parseTemplate(template);
  if (problems.length > 0) throw new JobError(problems.map((message) => ({ message })));
  return parts.map((part) => (typeof part === "string" ? part : (resolve(part.env) ?? ""))).join("");
}
