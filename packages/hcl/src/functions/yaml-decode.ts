import type { HclFunction } from "../eval/scope.ts";
import { loadYaml } from "../libraries.cjs";
import { LIMITS } from "../limits.ts";
import { Failure } from "../values/failure.ts";
import { fromBigInt, parseNumber } from "../values/number.ts";
import { normalize } from "../values/text.ts";
import { asString } from "../values/types.ts";
import { mapping, sequence, type Value } from "../values/value.ts";
import { yamlOptions } from "../yaml/load.ts";
import { costPerCharacter, ofText } from "./define.ts";

const TIMESTAMP = /^(\d{4})-(\d\d?)-(\d\d?)(?:[Tt ](\d\d?):(\d\d?):(\d\d?)(?:\.\d+)?(Z|[+-]\d\d:\d\d)?)?$/;

/** What an unquoted scalar means in HashiCorp's mix of YAML 1.1 and 1.2. */
function plainScalar(text: string): Value {
  if (/^(|~|null|Null|NULL)$/.test(text)) return null;
  if (/^([yY]|[yY]es|YES|[tT]rue|TRUE|[oO]n|ON)$/.test(text)) return true;
  if (/^([nN]|[nN]o|NO|[fF]alse|FALSE|[oO]ff|OFF)$/.test(text)) return false;
  if (/^0x[\da-fA-F]{1,16}$|^0o[0-7]{1,22}$/.test(text)) return fromBigInt(BigInt(text));
  if (/^[+-]?\.(inf|Inf|INF|nan|NaN|NAN)$/.test(text)) throw new Failure(`${text} is not a finite number.`);
  const [, year, ...fields] = TIMESTAMP.exec(text) ?? [];
  if (year === undefined) return parseNumber(text) ?? text;
  const [month, day, hour, minute, second] = fields.map((field = "") => field.padStart(2, "0"));
  return `${year}-${month}-${day}T${hour}:${minute}:${second}${fields[5] ?? "Z"}`;
}

function decode(text: string): Value {
  const yaml = loadYaml();
  try {
    return toValue(yaml.load(text, yamlOptions(plainScalar)), new Map(), 0);
  } catch (error) {
    throw error instanceof yaml.YAMLException
      ? new Failure(`The text is not YAML: ${error.message.split("\n")[0]}.`)
      : error;
  }
}

/** An alias is converted once, however often it is used. */
function toValue(node: unknown, seen: Map<unknown, Value>, depth: number): Value {
  if (!Array.isArray(node) && !(node instanceof Map))
    return typeof node === "string" ? normalize(node) : (node as Value);
  if (depth > LIMITS.nesting) throw new Failure("An alias refers to itself, or is nested too deeply.");
  const inner = (item: unknown): Value => toValue(item, seen, depth + 1);
  const value =
    seen.get(node) ??
    (Array.isArray(node)
      ? sequence("tuple", node.map(inner))
      : mapping(
          "object",
          Array.from(node, ([key, item]) => [asString(inner(key)), inner(item)]),
        ));
  seen.set(node, value);
  return value;
}

export const yamlDecode: HclFunction = { ...ofText(decode), cost: (text) => 100 + 2 * costPerCharacter(text) };
