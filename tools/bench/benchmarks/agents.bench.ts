// nomad: 1.11.3
// Both agents as an unprivileged user, with cgroups off.
import { cli, nomadPath } from "@cgwarden/vm/host";
import { privateCopy, startAgent } from "../src/agents/agent.ts";
import { compareAgents } from "../src/agents/compare.ts";

await compareAgents({
  ours: () => startAgent([privateCopy(process.execPath), cli], ["--no-cgroups"], false),
  nomad: () => startAgent([privateCopy(nomadPath("1.11.3"))], [], false),
  tasks: 100,
  rounds: 21,
  targets: { startOne: 30, startMany: 100, memory: 65, idleCpu: 25, stop: 3 },
});
