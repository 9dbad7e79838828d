import { expect, test } from "vitest";
import { defaultAgentConfig } from "../config/agent-config.ts";
import { describeMachine } from "./machine.ts";

async function attributes(lists) {
  const config = { ...defaultAgentConfig, client: { ...defaultAgentConfig.client, ...lists } };
  return Object.keys((await describeMachine({ id: "node", config, dev: true })).Attributes);
}

test("a fingerprint that the config turns off gives no attribute", async () => {
  const all = await attributes({});
  expect(await attributes({ fingerprintDenylist: ["env_aws", "consul"] })).toEqual(all);
  const kept = await attributes({ fingerprintDenylist: ["signal", "arch"] });
  expect(all.filter((name) => !kept.includes(name)).sort()).toEqual(["cpu.arch", "os.signals"]);
  expect((await attributes({ fingerprintAllowlist: ["memory"] })).sort()).toEqual([
    "cgwarden.version",
    "memory.totalbytes",
  ]);
});
