import {
  decodeSource,
  evaluate,
  fileFunctions,
  HclError,
  parseExpression,
  Scope,
  standardFunctions,
  type Value,
} from "../src/index.ts";

export function run(
  text: string,
  scope = new Scope({ functions: { ...standardFunctions, ...fileFunctions(".") } }),
): Value {
  return evaluate(parseExpression(decodeSource(text, "test.hcl")), scope);
}

/** The first problem that `work` throws, as `line:column message`. */
export function problem(work: () => unknown): string {
  try {
    work();
  } catch (error) {
    if (!(error instanceof HclError)) throw error;
    const [first] = error.diagnostics;
    return `${first?.position?.line}:${first?.position?.column} ${first?.message}`;
  }
  return "no problem";
}
