import {
  type Execution,
  type Functions,
  fromJson,
  func,
  isList,
  isNil,
  Struct,
  sortedEntries,
  typeName,
  type Value,
} from "@cgwarden/gotemplate";
import { asText, fail, joined, ofText, orElse, sprig } from "./support.ts";

interface Style {
  readonly isPretty?: boolean;
  readonly keepsHtml?: boolean;
}

function quote(text: string, { keepsHtml }: Style): string {
  return JSON.stringify(text).replace(/\\udc[89a-f].|\\.|[<>&\u2028\u2029]/g, (part) => {
    if (part.length > 1) return part.length > 2 ? "\\ufffd" : part;
    return keepsHtml && part < "\x80" ? part : `\\u${part.charCodeAt(0).toString(16).padStart(4, "0")}`;
  });
}

function encode(value: Value, style: Style, indent: string, run: Execution): string {
  run.spend(typeof value === "string" ? 1 + value.length / 16 : 1);
  if (isNil(value)) return "null";
  if (typeof value === "string") return quote(value, style);
  if (typeof value === "number" && !Number.isFinite(value)) fail("JSON has no NaN or infinity");
  if (typeof value !== "object") return Object.is(value, -0) ? "-0" : `${value}`;
  const marshal = value instanceof Struct && value.methods.MarshalJSON;
  if (marshal) {
    // Go escapes HTML in what the method gives, too.
    const json = asText(marshal.call([], run));
    return json.startsWith('"') ? quote(JSON.parse(json), style) : json;
  }

  const deeper = style.isPretty ? `${indent}  ` : "";
  const inner = (item: Value): string => encode(item, style, deeper, run);
  const member = ([key, item]: [string | bigint, Value]): string =>
    `${quote(`${key}`, style)}:${style.isPretty ? " " : ""}${inner(item)}`;
  function enclosed(open: string, items: readonly string[], close: string): string {
    if (items.length === 0) return open + close;
    const body = joined(items, `,${deeper}`, run);
    run.spend(body.length / 256);
    return open + deeper + body + indent + close;
  }
  if (isList(value)) return enclosed("[", value.map(inner), "]");
  if (value instanceof Struct) return enclosed("{", Object.entries(value.fields).map(member), "}");
  if (!(value instanceof Map) || typeName(value).startsWith("map[interface"))
    return fail(`JSON has no form for the type ${typeName(value)}`);
  return enclosed("{", sortedEntries(new Map([...value].map(([key, item]) => [`${key}`, item]))).map(member), "}");
}

function decode(text: string, run: Execution): Value {
  run.spend(20);
  try {
    return fromJson(JSON.parse(text));
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    return fail(`the text is not JSON${/ at position \d+/.exec(error.message)?.[0] ?? ""}`);
  }
}

const encoder = (style: Style) => func(["any"], (value, run) => encode(value, style, style.isPretty ? "\n" : "", run));
const forgiving = (style: Style) => func(["any"], (value, run) => orElse(() => encoder(style).call([value], run), ""));

export const functions: Functions = {
  parseJSON: ofText((text, run) => (text === "" ? new Map() : decode(text, run))),
  toJSON: encoder({}),
  toJSONPretty: encoder({ isPretty: true }),
  toUnescapedJSON: encoder({ keepsHtml: true }),
  toUnescapedJSONPretty: encoder({ isPretty: true, keepsHtml: true }),
  ...sprig({
    fromJson: ofText((text, run) => orElse(() => decode(text, run), null)),
    mustFromJson: ofText(decode),
    toJson: forgiving({}),
    mustToJson: encoder({}),
    toPrettyJson: forgiving({ isPretty: true }),
    mustToPrettyJson: encoder({ isPretty: true }),
    toRawJson: encoder({ keepsHtml: true }),
    mustToRawJson: encoder({ keepsHtml: true }),
  }),
};
