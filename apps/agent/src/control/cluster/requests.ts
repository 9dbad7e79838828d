import type { Message } from "@cgwarden/nomad-rpc";
import type { Capability } from "../../acl/policy.ts";
import { AccessError } from "../../model/access-error.ts";
import type { NodeRunner, RunningAllocation } from "../../ports/node-runner.ts";
import { type Authorize, type Caller, PERMISSION_DENIED } from "./authorize.ts";

/** The checks that every request from a server goes through. */
export interface Guard {
  /** The allocation that `args` names, if the caller has one of `anyOf` in its namespace. */
  allocation(args: Message, ...anyOf: Capability[]): Promise<{ running: RunningAllocation; caller: Caller }>;
  node(args: Message, access: "read" | "write"): Promise<void>;
}

export function createGuard(runner: Pick<NodeRunner, "get">, authorize: Authorize): Guard {
  return {
    async allocation(args, ...anyOf) {
      const caller = await authorize(text(args.AuthToken));
      const running = runner.get(text(args.AllocID));
      // Nomad's HTTP API knows this error by its first words.
      if (!running) throw new AccessError(404, `Unknown allocation ${JSON.stringify(text(args.AllocID))}`);
      demand(anyOf.some((capability) => caller.rights.inNamespace(running.allocation.Namespace, capability)));
      return { running, caller };
    },
    async node(args, access) {
      demand((await authorize(text(args.AuthToken))).rights.onNode(access));
    },
  };
}

/** Nomad's HTTP API answers 403 for exactly this text. */
export function demand(allowed: boolean): void {
  if (!allowed) throw new AccessError(403, PERMISSION_DENIED);
}

/** An absent field is Go's zero value. */
export function text(field: unknown): string {
  return typeof field === "string" ? field : "";
}

export function amount(field: unknown): number {
  return typeof field === "number" && field > 0 ? Math.floor(field) : 0;
}
