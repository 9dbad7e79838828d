import type { LoadOptions } from "js-yaml";
import { loadYaml } from "../libraries.cjs";
import { LIMITS } from "../limits.ts";

/** Maps become `Map`s, and `resolve` says what an unquoted scalar means. */
export function yamlOptions(resolve: (text: string) => unknown): LoadOptions {
  const yaml = loadYaml();
  const plain = yaml.defineScalarTag("!plain", { implicit: true, resolve, identify: () => false });
  const typed = [yaml.nullCoreTag, yaml.boolCoreTag, yaml.intCoreTag, yaml.floatCoreTag].map(({ tagName }) =>
    yaml.defineScalarTag(tagName, { resolve, identify: () => false }),
  );
  const schema = new yaml.Schema([yaml.strTag, yaml.seqTag, yaml.realMapTag, yaml.mergeTag, plain, ...typed]);
  return { schema, json: true, maxDepth: LIMITS.nesting };
}

/** Every document of the text. `refuse` hears only the line of a fault, as the text may be secret. */
export function loadYamlWith(
  text: string,
  resolve: (text: string) => unknown,
  refuse: (line: number) => never,
): unknown[] {
  const yaml = loadYaml();
  try {
    return yaml.loadAll(text, yamlOptions(resolve));
  } catch (error) {
    if (error instanceof yaml.YAMLException) refuse((error.mark?.line ?? 0) + 1);
    throw error;
  }
}
