import { createReadStream } from "node:fs";
import { readProblem } from "../../config/read-problem.ts";
import { PAYLOAD_LIMIT_BYTES } from "../../model/batch.ts";
import { UserError } from "../../model/errors.ts";
import type { Launched } from "../../ports/batch.ts";
import type { JobStub } from "../../wire/job.ts";
import type { WireEvaluation } from "../../wire/progress.ts";
import { ApiClient, unlessAbsent } from "./api-client.ts";
import { type JobAddress, jobAddress, onlyMatch, warnIfGuessed } from "./find.ts";
import { readPairs } from "./pairs.ts";
import { printJson, say } from "./print.ts";
import { finishRollout, type WriteOptions } from "./rollout.ts";

interface LaunchOptions extends WriteOptions {
  readonly json?: boolean;
}

interface DispatchOptions extends LaunchOptions {
  readonly meta?: readonly string[];
  readonly idempotencyToken?: string;
  readonly idPrefixTemplate?: string;
  readonly priority?: number;
}

export async function dispatchJob(prefix: string, file: string | undefined, options: DispatchOptions): Promise<void> {
  const Meta = readPairs("--meta", options.meta);
  const Payload = file === undefined ? null : (await readPayload(file)).toString("base64");
  const api = new ApiClient(options);
  const job = await findParent(api, prefix, "ParameterizedJob");
  const launched = await api.write<Launched>(
    "PUT",
    `${job.path}/dispatch`,
    { ...job.scope, idempotency_token: options.idempotencyToken },
    { Meta, Payload, IdPrefixTemplate: options.idPrefixTemplate, Priority: options.priority },
  );
  if (options.json) return printJson(launched);
  const isRepeat = !launched.EvalID && options.idempotencyToken;
  say(`Job "${launched.DispatchedJobID}" ${isRepeat ? "has that token; no other is started" : "is dispatched"}.`);
  await follow(api, job, launched, options);
}

export async function forceLaunch(prefix: string, options: LaunchOptions): Promise<void> {
  const api = new ApiClient(options);
  const job = await findParent(api, prefix, "Periodic");
  const answer = await api.write<Launched>("PUT", `${job.path}/periodic/force`, job.scope);
  // Nomad's servers do not name the child.
  const { JobID } = await api.get<WireEvaluation>(`evaluation/${answer.EvalID}`, job.scope);
  const launched = { ...answer, DispatchedJobID: JobID };
  if (options.json) return printJson(launched);
  say(`Job "${JobID}" is launched.`);
  await follow(api, job, launched, options);
}

async function follow(api: ApiClient, parent: JobAddress, launched: Launched, options: LaunchOptions): Promise<void> {
  await finishRollout(api, jobAddress(launched.DispatchedJobID, parent.scope.namespace), launched, options);
}

/** The children's IDs start with the parent's, and may be thousands, so the whole ID is tried first. */
async function findParent(api: ApiClient, prefix: string, kind: "Periodic" | "ParameterizedJob"): Promise<JobAddress> {
  const exact = prefix ? await unlessAbsent(api.get<JobStub>(jobAddress(prefix, "").path)) : undefined;
  const matches = exact ? [exact] : (await api.get<JobStub[]>("jobs", { prefix })).filter((job) => job[kind]);
  const { ID, Namespace } = onlyMatch(kind === "Periodic" ? "periodic job" : "parameterized job", prefix, matches);
  warnIfGuessed(prefix, ID);
  return jobAddress(ID, Namespace);
}

async function readPayload(file: string): Promise<Buffer> {
  let payload = Buffer.alloc(0);
  try {
    for await (const chunk of file === "-" ? process.stdin : createReadStream(file)) {
      payload = Buffer.concat([payload, chunk]);
      if (payload.length > PAYLOAD_LIMIT_BYTES) break;
    }
  } catch (cause) {
    throw new UserError(`Cannot read the payload ${file}: ${readProblem(cause)}.`, { cause });
  }
  if (payload.length <= PAYLOAD_LIMIT_BYTES) return payload;
  throw new UserError(`The payload is over the limit of ${PAYLOAD_LIMIT_BYTES} bytes. Send where the data is instead.`);
}
