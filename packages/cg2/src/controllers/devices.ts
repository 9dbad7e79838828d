import { DeviceFilters } from "@cgwarden/bpf";
import { type BpfPort, KernelError } from "@cgwarden/core";
import type { DeviceControl, Devices, Location } from "@cgwarden/engine";

/** v2 has no device files: the rules are an eBPF program on the group's directory. */
export class DevicePrograms implements DeviceControl {
  readonly #filters: DeviceFilters;
  #probed: { readonly refusal: string | undefined } | undefined;

  constructor(bpf: BpfPort) {
    this.#filters = new DeviceFilters(bpf);
  }

  /** Found by trying, once, and only when somebody asks about devices. */
  refusal(): string | undefined {
    if (this.#probed) return this.#probed.refusal;
    try {
      const problem = this.#filters.unavailable();
      this.#probed = { refusal: problem && `a device filter needs root, even in a delegated cgroup (${problem})` };
    } catch (error) {
      // A passing failure says nothing of privilege. If it lasts, the caller's own attempt reports it.
      if (!(error instanceof KernelError)) throw error;
    }
    return this.#probed?.refusal;
  }

  set({ placed }: Location, wanted: Devices): void {
    if (wanted !== "unrestricted") this.#filters.set(placed as string, wanted);
    else if (!this.refusal()) this.#filters.remove(placed as string);
  }

  difference(location: Location, wanted: Devices): string | undefined {
    if (wanted === "unrestricted") return this.refusal() || this.read(location) === wanted ? undefined : "a filter";
    const outcome = this.#filters.check(location.placed as string, wanted);
    return { same: undefined, different: "other rules", missing: "unrestricted" }[outcome];
  }

  read({ placed }: Location): Devices | undefined {
    return this.refusal() ? undefined : this.#filters.read(placed as string);
  }

  close(): void {
    this.#filters.close();
  }
}
