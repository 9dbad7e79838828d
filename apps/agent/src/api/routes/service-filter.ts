import { AccessError } from "../../model/access-error.ts";
import type { ServiceInstance } from "../../model/service.ts";

type Test = (instance: ServiceInstance) => boolean;

const TEXT = /"(?:[^"\\]|\\["\\])*"/.source;
const FIELD = "ID|ServiceName|Namespace|NodeID|Datacenter|JobID|AllocID|Address";
const TERM = new RegExp(
  `\\s*(?:Tags\\s+(not\\s+)?contains\\s+(${TEXT})|(${TEXT})\\s+(not\\s+)?in\\s+Tags|(${FIELD})\\s*([=!])=\\s*(${TEXT}))(?:\\s+and\\s+(?=\\S)|\\s*$)`,
  "gy",
);

/** The part of Nomad's filter language that proxies use: tests of tags and fields, joined by `and`. */
export function parseServiceFilter(filter: string): Test {
  const terms = [...filter.matchAll(TERM)];
  if (terms.map(([term]) => term).join("") !== filter) {
    const known = 'Tags contains "x", "x" in Tags and JobID == "x", with "not", "!=" and "and"';
    throw new AccessError(400, `cgwarden does not support the filter ${JSON.stringify(filter)}. It knows ${known}`);
  }
  const plain = (quoted = ""): string => quoted.slice(1, -1).replace(/\\(.)/g, "$1");
  const tests = terms.map(([, lacks, tag, sameTag, isNotIn, field, operator, value]): Test => {
    if (field) return (instance) => (instance[field as "ID"] === plain(value)) === (operator === "=");
    return ({ Tags }) => Tags.includes(plain(tag ?? sameTag)) === !(lacks ?? isNotIn);
  });
  return (instance) => tests.every((test) => test(instance));
}
