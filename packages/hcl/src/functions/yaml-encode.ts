import type { HclFunction } from "../eval/scope.ts";
import { asString } from "../values/types.ts";
import { CHARS_PER_STEP, checkSize, isMapping, isSequence, type Value } from "../values/value.ts";
import { quoted, scalar } from "../yaml/strings.ts";
import { fixed } from "./define.ts";

// The text ends up in files and environment variables, so it follows libyaml to the byte. No library on npm does.
const MAX_SIMPLE_KEY_BYTES = 128;

function entriesIn(value: Value): number {
  return isSequence(value) ? value.items.length : isMapping(value) ? value.entries.size : 0;
}

/** The first line starts at `column`, with no indentation of its own; the others start with `indent`. */
function emit(value: Value, indent: string, column: number): string {
  const deeper = `${indent}  `;
  if (typeof value === "string") return scalar(value, indent || deeper, column);
  checkSize(entriesIn(value) * (indent.length / CHARS_PER_STEP));
  if (isSequence(value))
    return value.items.map((item) => `- ${emit(item, deeper, deeper.length)}`).join(indent) || "[]\n";
  if (!isMapping(value)) return `${value === null ? "null" : asString(value)}\n`;
  const entries = Array.from(value.entries, ([key, item]) => {
    if (key.includes("\n") || Buffer.byteLength(key) > MAX_SIMPLE_KEY_BYTES) {
      return `? ${emit(key, deeper, deeper.length)}${indent}: ${emit(item, deeper, deeper.length)}`;
    }
    const head = `${quoted(key, "", Number.NEGATIVE_INFINITY)}:`;
    if (entriesIn(item) === 0) return `${head} ${emit(item, deeper, indent.length + head.length + 1)}`;
    const below = isSequence(item) ? indent : deeper;
    return `${head}\n${below}${emit(item, below, below.length)}`;
  });
  return entries.join(indent) || "{}\n";
}

export const yamlEncode: HclFunction = fixed((value) => {
  const isPlain = typeof value !== "string" && !isSequence(value) && !isMapping(value);
  return emit(value, "", 0) + (isPlain ? "...\n" : "");
});
