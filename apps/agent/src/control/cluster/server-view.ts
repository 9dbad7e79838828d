import { AccessError } from "../../model/access-error.ts";
import { messageOf } from "../../model/errors.ts";
import type { NamespaceServices, ServiceRegistration } from "../../model/service.ts";
import type { Variable, VariableMetadata, VariableRef } from "../../model/variable.ts";
import type { TokenView, Written } from "../../ports/variables.ts";
import type { Blocking, Indexed } from "../../ports/workloads.ts";
import { PERMISSION_DENIED } from "./authorize.ts";
import type { Ask } from "./server-connection.ts";

const BLOCK_MS = 120_000;
const MARGIN_MS = 60_000;
const WRITE_MS = 30_000;
/** The servers' words for a token that they do not take. */
const REFUSED =
  /Permission denied|ACL token (not found|expired)|parse signed token|invalid (signature|claims)|allocation (is terminal|does not exist)/;

/** Servers leave empty fields out. */
type Sent<T> = { readonly [Field in keyof T]?: T[Field] | null };
type Reply<Fields> = Sent<Fields> & { readonly Index: number };

/** The servers judge every call by the token, which must not be empty. */
export function serverView(ask: Ask, AuthToken: string): TokenView {
  const call = <T>(method: string, args: object, signal: AbortSignal, timeoutMs: number): Promise<T> =>
    ask<T>(method, { ...args, AuthToken }, signal, { timeoutMs }).catch(withStatus);

  async function read<Fields, T>(
    method: string,
    args: object,
    { afterIndex, waitMs = BLOCK_MS, signal }: Blocking,
    take: (reply: Sent<Fields>) => T,
  ): Promise<Indexed<T>> {
    const query = { ...args, MinQueryIndex: afterIndex, MaxQueryTime: Math.ceil(waitMs) * 1e6 };
    const reply = await call<Reply<Fields>>(method, query, signal, waitMs + MARGIN_MS);
    return { value: take(reply), index: reply.Index };
  }

  async function apply(Op: string, Var: VariableRef & Partial<Variable>, checkIndex?: number): Promise<Written> {
    const args = { Op, Namespace: Var.Namespace, Var: { ...Var, ModifyIndex: checkIndex ?? 0 } };
    type Applied = Reply<{ Output: Variable; Conflict: Variable }>;
    const { Index, Output, Conflict } = await call<Applied>(
      "Variables.Apply",
      args,
      AbortSignal.timeout(WRITE_MS),
      WRITE_MS,
    );
    return {
      index: Index,
      variable: Output ? variableOf(Output) : undefined,
      conflict: Conflict ? { ...metadataOf(Conflict), ...(Conflict.Items && { Items: Conflict.Items }) } : undefined,
    };
  }

  return {
    services: (Namespace, ServiceName, blocking) =>
      read("ServiceRegistration.GetService", { Namespace, ServiceName }, blocking, instancesOf),
    serviceNames: (Namespace, blocking) => read("ServiceRegistration.List", { Namespace }, blocking, namesOf),
    variables: {
      read: (ref, blocking) =>
        read("Variables.Read", ref, blocking, ({ Data }: Sent<{ Data: Variable }>) =>
          Data ? variableOf(Data) : undefined,
        ),
      list: (Namespace, Prefix, blocking) =>
        read("Variables.List", { Namespace, Prefix }, blocking, ({ Data }: Sent<{ Data: Variable[] }>) =>
          (Data ?? []).map(metadataOf),
        ),
      put: (ref, Items, checkIndex) => apply(checkIndex === undefined ? "set" : "cas", { ...ref, Items }, checkIndex),
      delete: (ref, checkIndex) => apply(checkIndex === undefined ? "delete" : "delete-cas", ref, checkIndex),
    },
  };
}

/** For a token that a task has sent. As in Nomad, it must be an ACL token or an identity. */
export async function checkedServerView(ask: Ask, AuthToken: string, signal: AbortSignal): Promise<TokenView> {
  type WhoAmI = Sent<{ Identity: Sent<{ ACLToken: object; Claims: object }> }>;
  const { Identity } = await ask<WhoAmI>("ACL.WhoAmI", { AuthToken, AllowStale: true }, signal).catch(withStatus);
  if (!Identity?.ACLToken && !Identity?.Claims) throw new AccessError(403, PERMISSION_DENIED);
  return serverView(ask, AuthToken);
}

function withStatus(error: unknown): never {
  const message = messageOf(error);
  if (REFUSED.test(message)) throw new AccessError(403, PERMISSION_DENIED);
  const [, status, text = ""] = /RPC Error:: (\d{3}),(.*)/s.exec(message) ?? [];
  throw status ? new AccessError(Number(status), text) : error;
}

function instancesOf({ Services }: Sent<{ Services: ServiceRegistration[] }>): ServiceRegistration[] {
  return (Services ?? []).map((one) => ({ ...one, Tags: one.Tags ?? [] }));
}

function namesOf({ Services }: Sent<{ Services: NamespaceServices[] }>): NamespaceServices[] {
  return (Services ?? []).map(({ Namespace, Services: names }) => ({
    Namespace,
    Services: (names ?? []).map(({ ServiceName, Tags }) => ({ ServiceName, Tags: Tags ?? [] })),
  }));
}

/** Times come as bigints. */
function metadataOf(sent: VariableMetadata): VariableMetadata {
  const { Namespace, Path, CreateIndex = 0, CreateTime = 0, ModifyIndex = 0, ModifyTime = 0 } = sent;
  return { Namespace, Path, CreateIndex, CreateTime: Number(CreateTime), ModifyIndex, ModifyTime: Number(ModifyTime) };
}

function variableOf(sent: Variable): Variable {
  return { ...metadataOf(sent), Items: sent.Items ?? {} };
}
