import type { Task } from "@cgwarden/jobspec";

type Variables = ReadonlyMap<string, string>;

/** What a hook adds so that, as with Nomad's tokens, the task's `env` block may refer to `given` and wins over it. */
export function underEnvBlock(given: Variables, { Env }: Task): { env: Variables; secrets: Variables } {
  return { env: new Map([...given].filter(([name]) => Env?.[name] === undefined)), secrets: given };
}
