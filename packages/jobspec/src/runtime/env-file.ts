import { JobError } from "../problems.ts";

/**
 * Reads a file made by a template with `env = true`: lines of `KEY=value`, with `#` comments, an optional `export`,
 * literal text in single quotes and JSON escapes in double quotes. Throws `JobError`, which never shows a value.
 */
export function parseEnvFile(text: string): Record<string, string> {
  const entries: [string, string][] = [];
  for (const [index, written] of text.split("\n").entries()) {
    const line = written.trim();
    if (line === "" || line.startsWith("#")) continue;
    const [, key, rest = ""] = /^(?:export\s+)?([A-Za-z_][\w./]*)\s*=(.*)$/s.exec(line) ?? [];
    const value = readValue(rest.trim());
    if (key === undefined || value === undefined || value.includes("\0")) {
      const problem = key === undefined ? "is not KEY=value" : `gives ${key} an open quote or a bad escape`;
      throw new JobError([{ message: `Line ${index + 1} of the environment file ${problem}.` }]);
    }
    entries.push([key, value]);
  }
  return Object.fromEntries(entries);
}

function readValue(text: string): string | undefined {
  let value = "";
  for (let at = 0; at < text.length && text[at] !== "#"; ) {
    const mark = text.charAt(at);
    let end = at + 1;
    if (mark !== '"' && mark !== "'") {
      while (end < text.length && !`"'#`.includes(text.charAt(end))) end++;
      value += text[end] === "#" ? text.slice(at, end).trimEnd() : text.slice(at, end);
    } else {
      while (end < text.length && text[end] !== mark) end += mark === '"' && text[end] === "\\" ? 2 : 1;
      if (end++ >= text.length) return undefined;
      try {
        value += mark === "'" ? text.slice(at + 1, end - 1) : JSON.parse(text.slice(at, end).replaceAll("\t", "\\t"));
      } catch {
        return undefined;
      }
    }
    at = end;
  }
  return value;
}
