import { HclError, quote } from "../diagnostics.ts";
import { parseJson } from "../syntax/json.ts";
import { Failure } from "../values/failure.ts";
import { formatNumber } from "../values/number.ts";
import {
  checkSize,
  fromData,
  isMapping,
  isNumber,
  isSequence,
  mapping,
  sequence,
  type Value,
} from "../values/value.ts";
import { costPerCharacter, type Functions, fixed, ofText } from "./define.ts";

/** As Go writes it, with `<`, `>` and `&` escaped. */
export function toJson(value: Value): string {
  if (isNumber(value)) return formatNumber(value);
  if (isSequence(value)) return `[${value.items.map(toJson)}]`;
  if (isMapping(value)) return `{${Array.from(value.entries, ([key, item]) => `${toJson(key)}:${toJson(item)}`)}}`;
  return JSON.stringify(value).replace(
    /[<>&\u2028\u2029]/g,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

function fromJson(text: string): Value {
  try {
    return fromData(parseJson({ filename: "", text }));
  } catch (error) {
    if (!(error instanceof HclError)) throw error;
    const [found] = error.diagnostics;
    throw new Failure(
      `The text is not JSON, at line ${found?.position?.line}, column ${found?.position?.column}: ${found?.message}`,
    );
  }
}

export function fromUtf8(bytes: Uint8Array, what: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw new Failure(`${what} is not UTF-8 text.`);
  }
}

function fromBase64(text: string): string {
  const joined = text.replace(/[\r\n]/g, "");
  if (joined.length % 4 !== 0 || !/^[A-Za-z\d+/]*={0,2}$/.test(joined))
    throw new Failure(`${quote(text)} is not Base64.`);
  return fromUtf8(Buffer.from(joined, "base64"), "The result");
}

function csvRows(text: string): string[][] {
  const rows: string[][] = [];
  let row: string[] = [];
  for (let at = 0; at <= text.length; at++) {
    const start = at;
    const isQuoted = text[at] === '"';
    while (text[at] === '"') at = text.indexOf('"', at + 1) + 1 || text.length + 1;
    while (!isQuoted && at < text.length && !'",\n'.includes(text.charAt(at))) at++;
    if (at > text.length || !",\n".includes(text.charAt(at)))
      throw new Failure(`Row ${rows.length + 1} has a stray quote.`);
    if (at > start || row.length > 0 || text[at] === ",")
      row.push(isQuoted ? text.slice(start + 1, at - 1).replaceAll('""', '"') : text.slice(start, at));
    if (text[at] === "," || row.length === 0) continue;
    checkSize(rows.push(row) * (8 + 2 * row.length));
    row = [];
  }
  return rows;
}

function fromCsv(text: string): Value {
  const [header, ...rows] = csvRows(text.replaceAll("\r\n", "\n"));
  if (!header || new Set(header).size < header.length) throw new Failure("The first row must name each column once.");
  const records = rows.map((row, index) => {
    if (row.length !== header.length)
      throw new Failure(`Row ${index + 2} has ${row.length} fields, not ${header.length}.`);
    return mapping(
      "object",
      header.map((name, column) => [name, row[column] ?? ""]),
    );
  });
  return sequence("list", records);
}

function toQuery(text: string): string {
  return text.replace(/[^\w.~-]/gu, (char) =>
    char === " " ? "+" : Buffer.from(char).toString("hex").toUpperCase().replace(/../g, "%$&"),
  );
}

export const encodingFunctions: Functions = {
  base64decode: ofText(fromBase64),
  base64encode: ofText((text) => Buffer.from(text).toString("base64")),
  csvdecode: { ...ofText(fromCsv), cost: costPerCharacter },
  jsondecode: { ...ofText(fromJson), cost: costPerCharacter },
  jsonencode: fixed(toJson),
  urlencode: { ...ofText(toQuery), cost: costPerCharacter },
};
