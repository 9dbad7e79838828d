import { readLimited } from "@cgwarden/hcl/internal";
import { readProblem } from "../../config/read-problem.ts";
import { UserError } from "../../model/errors.ts";
import type { VariableItems } from "../../model/variable.ts";
import { readStandardInput } from "./job-file.ts";

/** Each is `KEY=VALUE`, `KEY=@FILE`, or `KEY=-` for standard input. A message never quotes a value. */
export async function readItems(assignments: readonly string[]): Promise<VariableItems> {
  const items = new Map<string, string>();
  for (const [index, assignment] of assignments.entries()) {
    const [, key, value = ""] = /^([^=]+)=(.*)$/s.exec(assignment) ?? [];
    if (!key) throw new UserError(`Item ${index + 1} must be KEY=VALUE, KEY=@FILE or KEY=-.`);
    if (items.has(key)) throw new UserError(`The item ${JSON.stringify(key)} is given twice.`);
    items.set(key, value === "-" || value.startsWith("@") ? await readText(value) : value.replace(/^\\@/, "@"));
  }
  return Object.fromEntries(items);
}

async function readText(source: string): Promise<string> {
  const name = source === "-" ? "standard input" : source.slice(1);
  let bytes: Uint8Array;
  try {
    bytes = source === "-" ? await readStandardInput() : readLimited(name);
  } catch (cause) {
    throw new UserError(`Cannot read ${name}: ${readProblem(cause)}. Write \\@ for a value that starts with @.`, {
      cause,
    });
  }
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new UserError(`${name} is not UTF-8 text, which a variable must be. Encode it, with base64 for one.`, {
      cause,
    });
  }
}
