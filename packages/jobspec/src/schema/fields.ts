import { LargeInteger } from "../large-integer.ts";

/** The fields of one API object, in Nomad's order. One table serves the HCL and the JSON form. */
export type Struct = Readonly<Record<string, Field>>;

/** With `?`, an absent value is `null`; otherwise it is `""`, `0` or `false`. */
export type ScalarType = `${"text" | "integer" | "bool" | "duration"}${"" | "?"}`;
export type MapType = "textMap" | "textsMap" | "anyMap";
export type ValueType = ScalarType | MapType | "texts" | "integers" | "anyMaps";

export type Field = { readonly hcl: string | undefined; readonly isNewer?: true } & (
  | { readonly form: "label" | "attribute" | "mapBlock"; readonly type: ValueType }
  | { readonly form: "block" | "blocks" | "namedBlocks"; readonly struct: Struct }
);

export type Fields = Record<string, unknown>;

export const label: Field = { form: "label", hcl: undefined, type: "text" };

export function attribute(hcl: string, type: ValueType): Field {
  return { form: "attribute", hcl, type };
}

/** Of a Nomad after 1.11.3, whose JSON it must not change: it is there only when it is set. */
export function newer(field: Field): Field {
  return { ...field, isNewer: true };
}

export function apiOnly(type: ValueType): Field {
  return { form: "attribute", hcl: undefined, type };
}

/** A block whose keys are the user's own, such as `env`. */
export function mapBlock(hcl: string, type: MapType): Field {
  return { form: "mapBlock", hcl, type };
}

export function block(hcl: string | undefined, struct: Struct): Field {
  return { form: "block", hcl, struct };
}

export function blocks(hcl: string, struct: Struct): Field {
  return { form: "blocks", hcl, struct };
}

/** Blocks that the API keeps in a map, by label. */
export function namedBlocks(hcl: string, struct: Struct): Field {
  return { form: "namedBlocks", hcl, struct };
}

const ZERO: Partial<Record<ValueType, unknown>> = { text: "", integer: 0, duration: 0, bool: false };

/** An object with every field absent. */
export function blank(struct: Struct): Fields {
  const fields: Fields = {};
  for (const [name, field] of Object.entries(struct))
    if (!field.isNewer) fields[name] = "type" in field ? (ZERO[field.type] ?? null) : null;
  return fields;
}

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof LargeInteger);
}

/** Whether a value says nothing: null, zero, or a list or map of nothing. */
export function isEmpty(value: unknown): boolean {
  return !value || (typeof value === "object" && Object.keys(value).length === 0);
}
