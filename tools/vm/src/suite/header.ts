import { parseTarget, type Target } from "../machine/layouts.ts";
import type { Hardware } from "../machine/qemu.ts";
import { UsageError } from "../programs.ts";

/** What the comments at the top of a test or a benchmark ask for. */
export interface Header {
  readonly ci: readonly Target[];
  readonly full: readonly Target[];
  /** Where a benchmark runs. */
  readonly guest: readonly Target[];
  readonly nomad: readonly string[];
  /** It starts a container engine, and so is `fresh`. */
  readonly engines: boolean;
  /** It runs Debian's headless JRE. */
  readonly java: boolean;
  readonly prometheus: boolean;
  readonly nginx: boolean;
  readonly fresh: boolean;
  readonly boots: number;
  readonly timeoutSeconds: number;
  readonly hardware: Hardware;
}

export function parseHeader(source: string): Header {
  const values = new Map<string, string[]>();
  for (const line of source.split("\n").map((text) => text.trim())) {
    if (line !== "" && !line.startsWith("//")) break;
    const [, key, value = ""] = /^\/\/\s*([a-z-]+)(?::(.*))?$/.exec(line) ?? [];
    if (key !== undefined) values.set(key, [...(values.get(key) ?? []), ...(value.match(/\S+/g) ?? [])]);
  }
  const words = (key: string): string[] => values.get(key) ?? [];
  const count = (key: string): number | undefined => {
    if (!values.has(key)) return undefined;
    const text = words(key).join(" ");
    if (!/^[1-9]\d*$/.test(text)) throw new UsageError(`"// ${key}:" takes a whole number, not "${text}"`);
    return Number(text);
  };
  return {
    ci: words("ci").map(parseTarget),
    full: words("full").map(parseTarget),
    guest: words("guest").map(parseTarget),
    nomad: words("nomad"),
    engines: values.has("engines"),
    java: values.has("java"),
    prometheus: values.has("prometheus"),
    nginx: values.has("nginx"),
    fresh: values.has("fresh") || values.has("engines"),
    boots: count("boots") ?? 1,
    timeoutSeconds: count("timeout") ?? 300,
    hardware: {
      cpus: count("cpus"),
      memoryMb: count("memory"),
      numaNodes: count("numa-nodes"),
      kernelArgs: words("kernel-args").join(" "),
    },
  };
}
