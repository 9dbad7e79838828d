import type { CallOptions } from "@cgwarden/nomad-rpc";
import type { DispatchedJob } from "../../model/batch.ts";
import type { ServerAllocation } from "./server-allocation.ts";

/** On the wire, bytes and text look alike. */
export const WITH_PAYLOADS: CallOptions = { byteFields: ["Payload"] };

/** For an allocation fetched `WITH_PAYLOADS`. A dispatch's payload becomes base64, which survives the store. */
export function withStorablePayload(sent: ServerAllocation): ServerAllocation {
  const { Payload, ...job } = sent.Job as ServerAllocation["Job"] & { readonly Payload?: unknown };
  const bytes = Payload instanceof Uint8Array && Payload.length > 0 ? Buffer.from(Payload) : undefined;
  const Job: DispatchedJob = { ...job, Payload: null, ...(bytes && { CompressedPayload: bytes.toString("base64") }) };
  const allocation = { ...sent, Job };
  restoreText(allocation);
  return allocation;
}

/** Any other field of that name, such as a key of `meta`, is text. */
function restoreText(value: unknown): void {
  if (typeof value !== "object" || value === null || value instanceof Uint8Array) return;
  if ("Payload" in value && value.Payload instanceof Uint8Array) value.Payload = Buffer.from(value.Payload).toString();
  for (const inner of Object.values(value)) restoreText(inner);
}
