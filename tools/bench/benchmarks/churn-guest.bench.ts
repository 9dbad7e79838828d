// guest: v2 v1
// timeout: 900
import { cli, sh } from "@cgwarden/vm/guest";
import { privateCopy, startAgent } from "../src/agents/agent.ts";
import { measureChurn } from "../src/agents/churn.ts";

const agent = await startAgent([privateCopy(process.execPath), cli], [], true);
await measureChurn(agent, {
  jobs: 10,
  tasksPerJob: 30,
  config: { device_rules: ["c 1:11 r"] },
  counters: {
    Cgroups: async () => Number(await sh("find /sys/fs/cgroup -type d | wc -l")),
    "BPF programs": async () => JSON.parse(await sh("bpftool --json prog list")).length,
  },
});
