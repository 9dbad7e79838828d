export interface Source {
  readonly filename: string;
  /** With no byte order mark, and `\n` for every line end. */
  readonly text: string;
}

/** A place in a source. Every syntax node is one. */
export interface Place {
  readonly source: Source;
  readonly start: number;
}

export interface Position {
  readonly filename: string;
  /** From 1. */
  readonly line: number;
  /** From 1, in characters. */
  readonly column: number;
  readonly lineText: string;
}

export interface Diagnostic {
  readonly message: string;
  readonly position?: Position;
}

/** Problems with some input. The message shows each with its file, line and column, and the line itself. */
export class HclError extends Error {
  override readonly name: string = "HclError";
  readonly diagnostics: readonly Diagnostic[];

  constructor(diagnostics: readonly Diagnostic[]) {
    super(diagnostics.map(formatDiagnostic).join("\n"));
    this.diagnostics = diagnostics;
  }
}

export function diagnose(message: string, place?: Place): Diagnostic {
  return place ? { message, position: positionOf(place) } : { message };
}

export function errorAt(place: Place, message: string): HclError {
  return new HclError([diagnose(message, place)]);
}

const lineStarts = new WeakMap<Source, number[]>();

function positionOf({ source, start }: Place): Position {
  const { filename, text } = source;
  let starts = lineStarts.get(source);
  if (!starts) {
    starts = [0];
    for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) starts.push(at + 1);
    lineStarts.set(source, starts);
  }
  let [low, high] = [0, starts.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if ((starts[middle] ?? 0) <= start) low = middle;
    else high = middle - 1;
  }
  const from = starts[low] ?? 0;
  const lineText = text.slice(from, (starts[low + 1] ?? text.length + 1) - 1);
  const column = text.slice(from, start).replace(/[\udc00-\udfff]/g, "").length + 1;
  return { filename, line: low + 1, column, lineText };
}

const EXCERPT_WIDTH = 140;

export function formatDiagnostic({ message, position }: Diagnostic): string {
  if (!position) return printable(message);
  const { filename, line, column, lineText } = position;
  const skipped = column > EXCERPT_WIDTH - 20 ? column - EXCERPT_WIDTH / 2 : 0;
  const shown = [...lineText.slice(skipped, skipped + EXCERPT_WIDTH)];
  const [before, after] = [skipped > 0 ? "..." : "", lineText.length > skipped + EXCERPT_WIDTH ? "..." : ""];
  const indent = (before + shown.slice(0, column - 1 - skipped).join("")).replace(/[^\t]/gu, " ");
  return [
    printable(`${filename}:${line}:${column}: ${message}`),
    `  ${line} | ${before}${printable(shown.join(""))}${after}`,
    `  ${" ".repeat(`${line}`.length)} | ${indent}^`,
  ].join("\n");
}

/** A file must not be able to drive the terminal that shows its error. */
function printable(text: string): string {
  return text.replace(/(?![\t\n])\p{Cc}/gu, "\ufffd");
}

/** A user's text in quotes, cut short if it is long. */
export function quote(text: string): string {
  return JSON.stringify(text.length > 80 ? `${text.slice(0, 77)}...` : text);
}

/** ` Did you mean "command"?` if one of the names is a near miss, else nothing. */
export function suggest(given: string, names: Iterable<string>): string {
  if (given.length > 64) return "";
  let [best, limit] = ["", given.length > 5 ? 3 : 2];
  let tried = 0;
  for (const name of names) {
    if (++tried > 500) break;
    if (Math.abs(name.length - given.length) >= limit) continue;
    const distance = editDistance(given.toLowerCase(), name.toLowerCase());
    if (distance < limit) [best, limit] = [name, distance];
  }
  return best ? ` Did you mean ${quote(best)}?` : "";
}

/** Insertions, deletions, replacements and swaps of neighbours. */
function editDistance(a: string, b: string): number {
  let older: number[] = [];
  let previous = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const replaced = (previous[j - 1] ?? 0) + (a[i - 1] === b[j - 1] ? 0 : 1);
      const swapped = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? (older[j - 2] ?? replaced) + 1 : replaced;
      row.push(Math.min(replaced, swapped, (previous[j] ?? 0) + 1, (row[j - 1] ?? 0) + 1));
    }
    [older, previous] = [previous, row];
  }
  return previous[b.length] ?? 0;
}
