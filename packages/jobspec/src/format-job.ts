import type { ParsedJob } from "./job.ts";
import { LargeInteger } from "./large-integer.ts";
import { type Field, isFields } from "./schema/fields.ts";
import { job } from "./schema/job.ts";

// Deeper data goes on one line, or its indentation could make it hundreds of times larger.
const MAX_INDENT = 48;

/** The JSON that `nomad job run -output` prints: `{"Job": ...}`, with maps sorted and large integers exact. */
export function formatJob(parsed: ParsedJob): string {
  return `{\n    "Job": ${write(parsed, { form: "block", hcl: "job", struct: job }, "    ")}\n}`;
}

function write(value: unknown, field: Field | undefined, indent: string): string {
  if (value instanceof LargeInteger) return value.digits;
  const inner = `${indent}    `;
  const struct = field && "struct" in field ? field.struct : undefined;
  const item: Field | undefined = struct && { form: "block", hcl: undefined, struct };
  if (Array.isArray(value))
    return enclose(
      "[",
      value.map((each) => write(each, item, inner)),
      "]",
      indent,
    );
  if (!isFields(value)) return JSON.stringify(value ?? null);
  const fields = field?.form === "block" ? struct : undefined;
  // Nomad leaves out one field when it is empty.
  const keys = fields
    ? Object.keys(fields).filter((key) => (key !== "CSIPluginConfig" && !fields[key]?.isNewer) || value[key])
    : Object.keys(value).sort();
  const members = keys.map((key) => `${JSON.stringify(key)}: ${write(value[key], fields ? fields[key] : item, inner)}`);
  return enclose("{", members, "}", indent);
}

function enclose(open: string, parts: readonly string[], close: string, indent: string): string {
  if (parts.length === 0 || indent.length >= MAX_INDENT) return `${open}${parts.join(", ")}${close}`;
  return `${open}\n${indent}    ${parts.join(`,\n${indent}    `)}\n${indent}${close}`;
}
