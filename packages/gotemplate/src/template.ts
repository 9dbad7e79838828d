import { BUILTINS } from "./builtins.ts";
import { DEFAULT_LIMITS, type Limits, locator, type Position, TemplateError } from "./errors.ts";
import { Renderer } from "./render.ts";
import { tokenize } from "./syntax/lexer.ts";
import { Parser } from "./syntax/parser.ts";
import { type Functions, own, type Value } from "./values.ts";

export interface ParseOptions {
  /** Errors start with it. */
  readonly name?: string | undefined;
  readonly leftDelimiter?: string | undefined;
  readonly rightDelimiter?: string | undefined;
}

export interface RenderOptions {
  readonly functions?: Functions;
  /** Go's `missingkey` option. */
  readonly missingKey?: "default" | "zero" | "error";
  readonly limits?: Partial<Limits>;
}

export interface Template {
  /** The functions that it names, other than Go's own, and where each first appears. */
  readonly functions: ReadonlyMap<string, Position>;
  render(data?: Value, options?: RenderOptions): string;
}

/** Throws a `TemplateError` if the text is not a template. */
export function parseTemplate(text: string, options: ParseOptions = {}): Template {
  const source = { name: options.name ?? "template", text };
  const parser = new Parser(source, tokenize(source, options.leftDelimiter || "{{", options.rightDelimiter || "}}"));
  parser.parse();
  const { templates } = parser;
  const named = new Map<string, Position>();
  const locate = locator(text);
  for (const [name, at] of parser.functions) if (!own(BUILTINS, name)) named.set(name, locate(at));
  return {
    functions: named,
    render(data, { functions = {}, missingKey = "default", limits } = {}) {
      for (const [name, position] of named)
        if (!own(functions, name)) throw new TemplateError(source.name, position, `function "${name}" not defined`);
      const settings = { source, functions, missingKey, limits: { ...DEFAULT_LIMITS, ...limits } };
      return new Renderer(settings, templates).start(data);
    },
  };
}
