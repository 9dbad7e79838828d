import { type Data, isNumber, LIMITS, type Place, parseJson, type Source } from "@cgwarden/hcl";
import { diagnose, parseDuration, quote, suggest } from "@cgwarden/hcl/internal";
import { LargeInteger, plainNumber } from "../large-integer.ts";
import { JobError, Problems, placeOf, setPlace, withPlaces } from "../problems.ts";
import { blank, type Field, type Fields, isEmpty, isFields, type Struct, type ValueType } from "../schema/fields.ts";
import { job } from "../schema/job.ts";

export function readJsonJob(source: Source): Fields {
  return readApiJob(toPlain(parseJson(source)));
}

function toPlain(data: Data): unknown {
  if (data.kind === "scalar") return isNumber(data.value) ? plainNumber(data.value) : data.value;
  if (data.kind === "list") return data.items.map(toPlain);
  const object = Object.fromEntries(data.members.map(({ key, value }) => [key, toPlain(value)]));
  setPlace(object, undefined, data);
  for (const member of data.members) setPlace(object, member.key, member);
  return object;
}

/** Checks the types in a job's JSON, with or without the `Job` wrapper, and gives a copy with every field present. */
export function readApiJob(value: unknown): Fields {
  const problems = new Problems();
  const wrapped = isFields(value) ? (value.Job ?? value.job ?? value) : value;
  const isHclInJson =
    isFields(value) && value.job && !Object.keys(value.job).some((key) => /^(id|name|taskgroups)$/i.test(key));
  if (isHclInJson)
    problems.add("HCL's JSON syntax is not supported. Use HCL, or the JSON of Nomad's API.", placeOf(value, "job"));
  const result = isHclInJson
    ? {}
    : readStruct(wrapped, job, {
        path: "Job",
        place: isFields(value) ? placeOf(value) : undefined,
        problems,
        made: { fields: 0 },
      });
  problems.throwIfAny();
  return result;
}

interface Site {
  readonly path: string;
  readonly place: Place | undefined;
  readonly problems: Problems;
  readonly made: { fields: number };
}

function refuse({ path, place, problems }: Site, wanted: string, value: unknown): null {
  const found =
    typeof value === "string"
      ? quote(value)
      : Array.isArray(value)
        ? "a list"
        : isFields(value)
          ? "an object"
          : JSON.stringify(value);
  problems.add(`${path} must be ${wanted}, not ${found}.`, place);
  return null;
}

// An object gets every field, however few were given.
const MAX_FIELDS = 1_000_000;

// Old clients send these with every job; Nomad now ignores them too.
const RETIRED = ["ConsulToken", "VaultToken"];

function readStruct(value: unknown, struct: Struct, site: Site): Fields {
  const result = blank(struct);
  site.made.fields += Object.keys(struct).length + 5;
  if (site.made.fields > MAX_FIELDS) {
    throw new JobError([diagnose(`The job has more than the limit of ${MAX_FIELDS} fields.`, site.place)]);
  }
  if (!isFields(value)) return refuse(site, "an object", value) ?? result;
  withPlaces(result, value);
  for (const [key, item] of Object.entries(value)) {
    if (item === null || item === undefined || site.problems.full) continue;
    // Go reads JSON keys in any case.
    const name = Object.hasOwn(struct, key)
      ? key
      : Object.keys(struct).find((it) => it.toLowerCase() === key.toLowerCase());
    const field = name === undefined ? undefined : struct[name];
    const place = placeOf(value, key);
    if (name !== undefined && field) {
      result[name] = readField(item, field, { ...site, path: `${site.path}.${name}`, place }) ?? result[name];
      if (name !== key) setPlace(result, name, place);
    } else if (!isEmpty(item) && !RETIRED.includes(key)) {
      site.problems.add(`${site.path} has no ${quote(key)}.${suggest(key, Object.keys(struct))}`, place);
    }
  }
  return result;
}

function readField(value: unknown, field: Field, site: Site): unknown {
  if ("type" in field) return readValue(value, field.type, site);
  const read = (item: unknown, itemSite: Site): Fields => readStruct(item, field.struct, itemSite);
  return field.form === "block" ? read(value, site) : (field.form === "blocks" ? readList : readMap)(value, site, read);
}

type Reader = (value: unknown, site: Site) => unknown;

function readList(value: unknown, site: Site, read: Reader): unknown {
  if (!Array.isArray(value)) return refuse(site, "a list", value);
  return value.map((item, index) => read(item, { ...site, path: `${site.path}[${index}]` }));
}

function readMap(value: unknown, site: Site, read: Reader): unknown {
  if (!isFields(value)) return refuse(site, "an object", value);
  const entries = Object.entries(value).map(([key, item]) => {
    return [
      key,
      read(item, { ...site, path: `${site.path}[${quote(key)}]`, place: placeOf(value, key) ?? site.place }),
    ];
  });
  return withPlaces(Object.fromEntries(entries), value);
}

function readValue(value: unknown, type: ValueType, site: Site): unknown {
  const reader =
    (itemType: ValueType): Reader =>
    (item, itemSite) =>
      readValue(item, itemType, itemSite);
  switch (type) {
    case "text":
    case "text?":
      if (value instanceof LargeInteger) return value.digits;
      return ["string", "number", "boolean"].includes(typeof value) ? `${value}` : refuse(site, "text", value);
    case "bool":
    case "bool?":
      return typeof value === "boolean"
        ? value
        : value === "true" || value === "false"
          ? value === "true"
          : refuse(site, "true or false", value);
    case "integer":
    case "integer?":
      return wholeNumber(value) ?? refuse(site, "a whole number", value);
    case "duration":
    case "duration?":
      return (
        (typeof value === "string" ? parseDuration(value) : undefined) ??
        wholeNumber(value) ??
        refuse(site, 'nanoseconds or a duration such as "30s"', value)
      );
    case "texts":
      return readList(value, site, reader("text"));
    case "integers":
      return readList(value, site, reader("integer"));
    case "anyMaps":
      return readList(value, site, reader("anyMap"));
    case "textMap":
      return readMap(value, site, reader("text"));
    case "textsMap":
      return readMap(value, site, reader("texts"));
    case "anyMap":
      if (!isFields(value)) return refuse(site, "an object", value);
      if (isTooDeep(value, 0))
        site.problems.add(`${site.path} is nested deeper than the limit of ${LIMITS.nesting}.`, site.place);
      return value;
  }
}

export function wholeNumber(value: unknown): number | undefined {
  const digits = value instanceof LargeInteger ? value.digits : value;
  const number =
    typeof digits === "bigint" || (typeof digits === "string" && /^[+-]?\d+$/.test(digits)) ? Number(digits) : digits;
  return typeof number === "number" && Number.isInteger(number) && Math.abs(number) <= 2 ** 64 ? number : undefined;
}

function isTooDeep(value: unknown, depth: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return depth > LIMITS.nesting || Object.values(value).some((item) => isTooDeep(item, depth + 1));
}
