import { type Agent, killKeeper, type Settings } from "./agent-support.ts";

type Target = "agent" | "keeper" | "both";

export function seeded(seed: number): () => number {
  let state = seed * 7919;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}

/** Kills the agent, the keeper or both, and launches the next agent. Returns what was there to be hit. */
export async function killOne(agent: Agent, random: () => number, settings: Settings): Promise<Target | undefined> {
  const target = (["agent", "both", "keeper", "keeper"] as const)[Math.floor(random() * 4)] ?? "agent";
  const [, hitKeeper] = await Promise.all([target !== "keeper" && agent.kill(), target !== "agent" && killKeeper()]);
  if (target !== "keeper") agent.launch(settings);
  if (hitKeeper) return target;
  return target === "keeper" ? undefined : "agent";
}
