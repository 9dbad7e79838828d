import { type Clock, systemClock } from "@cgwarden/core";
import { findProgram, INSTALL_PLUGINS, type PluginConfig } from "../../cni/installation.ts";
import { excerpt, type Outcome, runProgram } from "../../cni/run-program.ts";
import { messageOf, PassingError } from "../../model/errors.ts";
import { formatDuration } from "../../model/units.ts";
import { createQueue, waitUpTo } from "../../util/waiting.ts";
import type { Attachment } from "./record.ts";
import { type CniResult, INTERFACE } from "./result.ts";

export interface PluginCall {
  readonly attachment: Attachment;
  readonly plugin: PluginConfig;
  readonly allocationId: string;
  /** Empty once the namespace is gone. */
  readonly namespacePath: string;
  readonly prevResult: CniResult | undefined;
  readonly signal?: AbortSignal | undefined;
}

const AT_ONCE = 4;
/** A call that takes longer keeps no other waiting. */
const TURN_MS = 5000;
const SUBNET_FULL = /no IP addresses available/;

/** Calls CNI plugins, a few at a time for each network. */
export class Plugins {
  readonly #timeoutMs: number;
  readonly #clock: Clock;
  readonly #queues = new Map<string, ReturnType<typeof createQueue>>();
  /** A plugin's first ADD makes the chains that all share, which two at once would each add rules for. */
  readonly #firsts = new Map<string, Promise<unknown>>();

  constructor(timeoutMs: number, clock: Clock = systemClock) {
    this.#timeoutMs = timeoutMs;
    this.#clock = clock;
  }

  async add(call: PluginCall): Promise<CniResult | undefined> {
    const { attachment, plugin, signal } = call;
    if (isIdle(call)) return call.prevResult;
    const key = `${attachment.network.name}/${plugin.type}`;
    const first = this.#firsts.get(key);
    if (first) await waitUpTo(this.#clock, TURN_MS, first, signal);
    const adding = this.#inTurn("ADD", call);
    if (!first) {
      this.#firsts.set(key, adding);
      adding.catch(() => this.#firsts.delete(key));
    }
    const answer = await adding;
    const result = parseObject(answer);
    if (result) return result;
    throw failure("ADD", call, `answered with ${JSON.stringify(excerpt(answer))}, which is no result`);
  }

  async del(call: PluginCall): Promise<void> {
    if (!isIdle(call)) await this.#inTurn("DEL", call);
  }

  async #inTurn(command: "ADD" | "DEL", call: PluginCall): Promise<string> {
    const { name } = call.attachment.network;
    const queue = this.#queues.get(name) ?? createQueue(AT_ONCE);
    this.#queues.set(name, queue);
    const turn = new Promise<{ running: Promise<string> }>((resolve) => {
      void queue(() => {
        const running = this.#run(command, call);
        resolve({ running });
        return waitUpTo(this.#clock, TURN_MS, running);
      });
    });
    return (await turn).running;
  }

  async #run(command: "ADD" | "DEL", call: PluginCall): Promise<string> {
    const { attachment, plugin, allocationId, namespacePath, signal } = call;
    signal?.throwIfAborted();
    const path = findProgram(plugin.type, attachment.folders);
    if (!path) throw failure(command, call, `is not in ${attachment.folders.join(":")}; ${INSTALL_PLUGINS}`);
    const env = {
      CNI_COMMAND: command,
      CNI_CONTAINERID: allocationId,
      CNI_NETNS: namespacePath,
      CNI_IFNAME: INTERFACE,
      CNI_ARGS: attachment.args,
      CNI_PATH: attachment.folders.join(":"),
    };
    const options = { env, input: requestFor(command, call), timeoutMs: this.#timeoutMs, signal };
    const outcome = await runProgram([path], options).catch((error: unknown) => {
      throw failure(command, call, `did not start: ${messageOf(error)}`);
    });
    if (outcome.isSuccess) return outcome.stdout;
    signal?.throwIfAborted();
    const late = `gave no answer in ${formatDuration(this.#timeoutMs)} (cni_timeout), and was killed`;
    throw failure(command, call, outcome.isLate ? late : describe(outcome, attachment));
  }
}

/** The reference plugin does nothing without ports. */
function isIdle({ plugin, attachment, prevResult }: PluginCall): boolean {
  return plugin.type === "portmap" && attachment.portMappings.length === 0 && prevResult !== undefined;
}

function requestFor(command: "ADD" | "DEL", { attachment, plugin, prevResult }: PluginCall): string {
  const { name, cniVersion } = attachment.network;
  const { portMappings } = attachment;
  const takesResult = command === "ADD" || !/^(0\.[0-3]\.|$)/.test(cniVersion);
  return JSON.stringify({
    ...plugin,
    ...{ name, cniVersion },
    ...(takesResult && { prevResult }),
    ...(plugin.capabilities?.portMappings && portMappings.length > 0 && { runtimeConfig: { portMappings } }),
  });
}

function describe({ stdout, stderr, end }: Outcome, { network }: Attachment): string {
  const { msg, details }: { msg?: unknown; details?: unknown } = parseObject(stdout) ?? {};
  const said = excerpt(msg ? [msg, details].filter(Boolean).join(": ") : stderr || stdout);
  const setting = network.name === "nomad" ? "bridge_network_subnet" : "the network's range";
  const hint = SUBNET_FULL.test(said) ? `. The subnet is full: stop an allocation, or widen ${setting}` : "";
  return said ? `failed: ${said}${hint}` : `failed with ${end}`;
}

function failure(command: "ADD" | "DEL", { attachment, plugin }: PluginCall, problem: string): Error {
  const what = `${command === "ADD" ? "join" : "leave"} the network ${JSON.stringify(attachment.network.name)}`;
  return new PassingError(`cannot ${what}: the CNI plugin ${plugin.type} ${problem}`);
}

function parseObject(text: string): object | undefined {
  try {
    const parsed: unknown = JSON.parse(text);
    return typeof parsed === "object" && parsed !== null ? parsed : undefined;
  } catch {
    return undefined;
  }
}
