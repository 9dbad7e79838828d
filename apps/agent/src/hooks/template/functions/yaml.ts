import { type Execution, type Functions, func, typed, type Value } from "@cgwarden/gotemplate";
import { loadYamlWith } from "@cgwarden/hcl/internal";
import { fail, ofText } from "./support.ts";
import { emit } from "./yaml-encode.ts";
import { plainScalar } from "./yaml-scalars.ts";

/** An alias is copied for each use, so a text that swells by aliases meets the limit on steps. */
function toValue(node: unknown, run: Execution): Value {
  run.spend(1);
  if (Array.isArray(node)) return node.map((item) => toValue(item, run));
  if (!(node instanceof Map)) return node as Value;
  const entries = [...node].map(([key, item]): [string | bigint, Value] => [
    typeof key === "object" && key ? fail("a key is a list or a map") : key,
    toValue(item, run),
  ]);
  return typed("map[interface {}]interface {}", new Map(entries));
}

export const functions: Functions = {
  parseYAML: ofText((text, run) => {
    if (text === "") return new Map();
    run.spend(50);
    const [first] = loadYamlWith(text, plainScalar, (line) => fail(`the text is not YAML, at line ${line}`));
    return toValue(first, run);
  }),
  toYAML: func(["any"], (value, run) => emit(value, "", 0, run).trim()),
};
