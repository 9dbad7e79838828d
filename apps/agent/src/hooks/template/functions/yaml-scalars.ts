import type { Value } from "@cgwarden/gotemplate";
import { floatOf, prefixedInt } from "./casts.ts";

/** What an unquoted scalar means to Go's yaml.v2, which follows YAML 1.1 but leaves times as text. */
export function plainScalar(text: string): Value {
  if (/^(|~|null|Null|NULL)$/.test(text)) return null;
  if (/^([yY]|[yY]es|YES|[tT]rue|TRUE|[oO]n|ON)$/.test(text)) return true;
  if (/^([nN]|[nN]o|NO|[fF]alse|FALSE|[oO]ff|OFF)$/.test(text)) return false;
  if (/^([+-]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$/.test(text)) return floatOf(text.replace(".", ""));
  if (!/^[+-]?[\d.]/.test(text)) return text;
  const digits = text.replaceAll("_", "");
  const whole = prefixedInt(digits);
  return whole !== undefined && whole >= -(2n ** 63n) && whole < 2n ** 64n ? whole : (floatOf(digits) ?? text);
}
