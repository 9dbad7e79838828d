import { readFileSync } from "node:fs";
import { func, parseTemplate, Struct, TemplateError, typed } from "@cgwarden/gotemplate";
import { loadFunctions } from "../../src/hooks/template/functions/index.ts";

/** One template to a line. */
export const CASES = readFileSync(new URL("function-cases.txt", import.meta.url), "utf8")
  .trimEnd()
  .split("\n");
/** What Nomad rendered for each, or null where it failed. `RECORD=1 pnpm test:nomad templates/functions` rewrites it. */
export const RESULTS_FILE = new URL("function-results.json", import.meta.url);

export const KEYS = { "a/x": "1", "a/y/z": "2", "b/x": "3", top: "4" };
export const SERVICES = [
  { ID: "one", Name: "web", Port: 80, Tags: ["blue", "http"], Meta: { zone: "eu.1", rank: "7" } },
  { ID: "two", Name: "web", Port: 9, Tags: ["http"], Meta: {} },
];

const data = {
  tree: func(["string"], () =>
    Object.entries(KEYS).map(([Key, Value]) => new Struct("*dependency.KeyPair", { Key, Value })),
  ),
  service: func(["string"], () =>
    SERVICES.map(({ ID, Port, Tags, Meta }) => {
      const ServiceMeta = typed("map[string]string", new Map(Object.entries(Meta)));
      return new Struct("*dependency.HealthService", { ID, Port: BigInt(Port), Tags, ServiceMeta });
    }),
  ),
};

export async function render(text: string, limits = {}): Promise<string> {
  const template = parseTemplate(text);
  const functions = { ...(await loadFunctions(template.functions.keys())), ...data };
  return template.render(undefined, { functions, missingKey: "zero", limits });
}

export const outcome = (text: string): Promise<string | null> =>
  render(text).catch((error) => (error instanceof TemplateError ? null : Promise.reject(error)));
