import { createHash } from "node:crypto";
import { findProgram, toolFolders } from "../../cni/installation.ts";
import { excerpt, type Outcome, runProgram } from "../../cni/run-program.ts";
import type { NetworkConfig } from "../../config/network-settings.ts";
import { messageOf, PassingError } from "../../model/errors.ts";
import { formatDuration } from "../../model/units.ts";
import { ADMIN_CHAIN } from "./attachment.ts";

type Tool = "iptables" | "ip6tables";

/** The few rules that the plugins leave to their caller. */
export class Iptables {
  readonly #config: NetworkConfig;
  #admitting: Promise<void> | undefined;

  constructor(config: NetworkConfig) {
    this.#config = config;
  }

  /** Lets forwarded packets reach the bridge. Each start checks it, as a firewall's reload takes the rule away. */
  admitToBridge(): Promise<void> {
    const { bridgeSubnet, bridgeSubnetV6 } = this.#config;
    this.#admitting ??= this.#admit("iptables", bridgeSubnet)
      .then(() => (bridgeSubnetV6 ? this.#admit("ip6tables", bridgeSubnetV6) : undefined))
      .finally(() => {
        this.#admitting = undefined;
      });
    return this.#admitting;
  }

  /** A plugin removes its masquerade rules only if it finds the interface, which a crash may have taken first. */
  async removeMasquerade(network: string, allocationId: string): Promise<void> {
    const chain = `CNI-${createHash("sha512").update(`${network}${allocationId}`).digest("hex").slice(0, 24)}`;
    const comment = `name: ${JSON.stringify(network)} id: "${allocationId}"`;
    for (const tool of ["iptables", "ip6tables"] as const) {
      if (!findProgram(tool, toolFolders())) continue;
      // A table that cannot be listed, as on a host without IPv6, has taken no rule either.
      const rules = (await this.#ask(tool, ["-t", "nat", "-S"])).stdout.split("\n");
      if (!rules.includes(`-N ${chain}`)) continue;
      for (const jump of rules.filter((rule) => rule.startsWith("-A POSTROUTING -s ") && rule.endsWith(` ${chain}`))) {
        const match = ["-s", jump.split(" ")[3] ?? "", "-m", "comment", "--comment", comment];
        await this.#require(tool, ["-t", "nat", "-D", "POSTROUTING", ...match, "-j", chain]);
      }
      for (const action of ["-F", "-X"]) await this.#require(tool, ["-t", "nat", action, chain]);
    }
  }

  async #admit(tool: Tool, subnet: string): Promise<void> {
    const rule = [ADMIN_CHAIN, "-o", this.#config.bridgeName, "-d", subnet, "-j", "ACCEPT"];
    if ((await this.#ask(tool, ["-C", ...rule])).isSuccess) return;
    // It fails if the chain is there, and any other cause fails the next call too.
    await this.#ask(tool, ["-N", ADMIN_CHAIN]);
    await this.#require(tool, ["-A", ...rule]);
  }

  async #require(tool: Tool, args: readonly string[]): Promise<void> {
    const { isSuccess, stderr, end } = await this.#ask(tool, args);
    if (!isSuccess) throw new PassingError(`${tool} ${args.join(" ")} failed: ${excerpt(stderr) || end}`);
  }

  async #ask(tool: Tool, args: readonly string[]): Promise<Outcome> {
    const timeoutMs = this.#config.cniTimeoutMs;
    const outcome = await runProgram([tool, "-w", ...args], { timeoutMs }).catch((error: unknown) => {
      throw new PassingError(`${messageOf(error)}; a bridge needs it on the agent's PATH`, { cause: error });
    });
    if (!outcome.isLate) return outcome;
    throw new PassingError(
      `${tool} gave no answer in ${formatDuration(timeoutMs)}; does another program hold its lock?`,
    );
  }
}
