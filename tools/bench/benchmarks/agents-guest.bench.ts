// guest: v2 v1
// nomad: 1.11.3
// memory: 4096
// timeout: 1500
// Both agents as root, with cgroups on.
import { cli, nomadPath } from "@cgwarden/vm/guest";
import { privateCopy, startAgent } from "../src/agents/agent.ts";
import { compareAgents } from "../src/agents/compare.ts";

await compareAgents({
  ours: () => startAgent([privateCopy(process.execPath), cli], [], true),
  nomad: () => startAgent([privateCopy(nomadPath("1.11.3"))], [], true),
  tasks: 20,
  rounds: 7,
  targets: { startOne: 10, startMany: 10, memory: 10, idleCpu: 10 },
});
