/** Both count from 1. */
export interface Position {
  readonly line: number;
  readonly column: number;
}

export interface Limits {
  /** Nodes visited and turns of loops, plus a share for the size of what functions take and give. */
  readonly steps: number;
  /** Actions, parentheses and calls of templates inside one another. */
  readonly depth: number;
  /** Characters of the output or of one string, and items of one list. */
  readonly size: number;
}

export const DEFAULT_LIMITS: Limits = { steps: 2_000_000, depth: 300, size: 8 * 2 ** 20 };

export interface Source {
  readonly name: string;
  readonly text: string;
}

/** Takes offsets in rising order, and reads the text once for them all. */
export function locator(text: string): (offset: number) => Position {
  let [at, line, column] = [0, 1, 1];
  return (offset) => {
    for (; at < offset; at++) {
      column = text[at] === "\n" ? 1 : column + 1;
      if (column === 1) line++;
    }
    return { line, column };
  };
}

/** A template that cannot be parsed or rendered. */
export class TemplateError extends Error {
  override readonly name = "TemplateError";
  readonly line: number;
  readonly column: number;
  /** The message without its position. */
  readonly reason: string;
  /** The limit that was passed, if that is the cause. */
  readonly limit: keyof Limits | undefined;

  constructor(template: string, { line, column }: Position, reason: string, limit?: keyof Limits) {
    super(`${template}:${line}:${column}: ${reason}`);
    this.line = line;
    this.column = column;
    this.reason = reason;
    this.limit = limit;
  }
}

export function errorAt(source: Source, offset: number, reason: string, limit?: keyof Limits): TemplateError {
  return new TemplateError(source.name, locator(source.text)(offset), reason, limit);
}

/** What a function throws where Go's would return an error. It becomes a `TemplateError` at the call. */
export class FunctionError extends Error {
  override readonly name = "FunctionError";
}
