import type { PluginConfig } from "../../cni/installation.ts";
import type { NetworkConfig } from "../../config/network-settings.ts";
import { messageOf } from "../../model/errors.ts";
import { readBootId } from "../../util/boot-id.ts";
import { unlessAborted } from "../../util/waiting.ts";
import { Iptables } from "./iptables.ts";
import { hostNamespaces, type Namespaces } from "./namespaces.ts";
import { Plugins } from "./plugins.ts";
import type { Attachment, NetworkRecord, NetworkState } from "./record.ts";
import { outlastStrays } from "./strays.ts";

export interface NetworkHost {
  readonly namespaces: Namespaces;
  readonly bootId: string;
}

export function thisHost(): NetworkHost {
  return { namespaces: hostNamespaces, bootId: readBootId() };
}

/** Makes and removes allocations' networks. Each step is in the record first, so `remove` undoes any part of `make`. */
export class Networks {
  readonly #host: NetworkHost;
  readonly #timeoutMs: number;
  readonly #plugins: Plugins;
  readonly #iptables: Iptables;

  constructor(config: NetworkConfig, host: NetworkHost) {
    this.#host = host;
    this.#timeoutMs = config.cniTimeoutMs;
    this.#plugins = new Plugins(config.cniTimeoutMs);
    this.#iptables = new Iptables(config);
  }

  pathOf({ id }: NetworkRecord): string {
    return this.#host.namespaces.pathOf(id);
  }

  isWhole({ id, state }: NetworkRecord): boolean {
    return Boolean(state?.isReady) && state?.bootId === this.#host.bootId && this.#host.namespaces.exists(id);
  }

  async make(
    record: NetworkRecord,
    attachment: Attachment | undefined,
    { isBridge, signal }: { isBridge: boolean; signal: AbortSignal },
  ): Promise<void> {
    const { namespaces, bootId } = this.#host;
    // Only a network of the operator's can keep something over a reboot.
    const saving = { flush: attachment !== undefined && !isBridge };
    let state: NetworkState = { bootId, attachment, begun: 0, added: 0, isReady: false };
    record.save(state, saving);
    await namespaces.create(record.id);
    if (isBridge) await unlessAborted(this.#iptables.admitToBridge(), signal);
    for (const plugin of attachment?.network.plugins ?? []) {
      state = { ...state, begun: state.begun + 1 };
      record.save(state, saving);
      const call = { ...this.#callOf(record, attachment as Attachment, plugin), signal };
      state = { ...state, added: state.begun, result: await this.#plugins.add(call) };
    }
    record.save({ ...state, isReady: true }, saving);
  }

  /** It rejects, and can be repeated, if a plugin that had succeeded cannot undo that. Other failures go to `warn`. */
  async remove(record: NetworkRecord, warn: (message: string) => void): Promise<void> {
    const { state, id } = record;
    if (state?.attachment) await this.#detach(record, state, state.attachment, warn);
    this.#host.namespaces.remove(id);
    record.remove();
  }

  async #detach(
    record: NetworkRecord,
    found: NetworkState,
    attachment: Attachment,
    warn: (message: string) => void,
  ): Promise<void> {
    const { name, plugins } = attachment.network;
    const wasWhole = this.isWhole(record);
    const isSameBoot = found.bootId === this.#host.bootId;
    if (record.isInherited && isSameBoot && !found.isReady) await outlastStrays(record.id, this.#timeoutMs);
    record.isInherited = false;
    // Some rules go by the address alone, which since a reboot may be another allocation's.
    let state: NetworkState = { ...found, isReady: false, result: isSameBoot ? found.result : undefined };
    for (const plugin of plugins.slice(0, state.begun).reverse()) {
      // For that reason too, no plugin is asked again once the next may have given the address back.
      record.save(state);
      await this.#plugins.del(this.#callOf(record, attachment, plugin)).catch((error: unknown) => {
        // One that could not add may well be unable to run at all, and must not keep the allocation from ending.
        if (state.begun <= state.added) throw error;
        warn(messageOf(error));
      });
      state = { ...state, begun: state.begun - 1 };
    }
    if (!wasWhole && plugins.some(({ ipMasq }) => ipMasq)) await this.#iptables.removeMasquerade(name, record.id);
  }

  #callOf(record: NetworkRecord, attachment: Attachment, plugin: PluginConfig) {
    const namespacePath = this.#host.namespaces.exists(record.id) ? this.pathOf(record) : "";
    return { attachment, plugin, namespacePath, allocationId: record.id, prevResult: record.state?.result };
  }
}
