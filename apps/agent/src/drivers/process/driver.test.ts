import { join } from "node:path";
import { describeDriver } from "../../../test/support/driver-contract.ts";
import { startReleasedKeeper } from "../../../test/support/released-keeper.ts";
import { defaultAgentConfig } from "../../config/agent-config.ts";
import { connectKeeper } from "../../keeper/client.ts";
import { rawExec } from "./entries.ts";

const configOf = ([command, ...args]) =>
  rawExec.readConfig({ Name: "t", Driver: "raw_exec", Config: { command, args } });

async function open(directory, external = false) {
  const host = await connectKeeper({ directory: join(directory, "keeper"), external });
  return { driver: await rawExec.load({ host, config: defaultAgentConfig }), close: () => host.close() };
}

describeDriver("raw_exec", { configOf, open });

const served = new Set();
describeDriver("raw_exec, under the first release's keeper,", {
  configOf,
  open(directory) {
    if (!served.has(directory)) startReleasedKeeper(1, join(directory, "keeper"));
    served.add(directory);
    return open(directory, true);
  },
});
