import { cli } from "@cgwarden/vm/host";
import { privateCopy, startAgent } from "../src/agents/agent.ts";
import { measureChurn } from "../src/agents/churn.ts";

const agent = await startAgent([privateCopy(process.execPath), cli], ["--no-cgroups"], false);
await measureChurn(agent, { jobs: 100, tasksPerJob: 100 });
