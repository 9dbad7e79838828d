import { promisify } from "node:util";
import { gunzip, gzip } from "node:zlib";
import { completeJob, type Job, validateJob } from "@cgwarden/jobspec";
import { array, boolean, looseObject, nullable, number, object, record, string, unknown } from "valibot";
import { messageOf, UserError } from "../model/errors.ts";
import type { JobVersion } from "../model/scheduler-records.ts";
import { formatBytes, MIB } from "../model/units.ts";
import type { SavedJob } from "../ports/batch.ts";
import { VERSION } from "../util/version.ts";
import { checked } from "./body.ts";
import type { Applied } from "./registry.ts";

export interface Backup extends Applied {
  readonly jobs: readonly SavedJob[];
  /** Still encrypted. The key is never in a backup. */
  readonly variables: unknown;
}

/** Packed or not. */
export const BACKUP_LIMIT_BYTES: number = 256 * MIB;
/** Raise it when an older agent could misread a backup. */
const FORMAT = 1;
const START = '{"cgwardenBackup":';

const Names = array(
  object({
    Name: string(),
    Description: string(),
    Meta: nullable(record(string(), string())),
    CreateIndex: number(),
    ModifyIndex: number(),
  }),
);
const Version = looseObject({ job: looseObject({}) });
const Contents = object({
  jobs: array(object({ history: array(Version), latest: Version, isFinished: boolean() })),
  namespaces: Names,
  pools: Names,
  variables: unknown(),
});

/** One JSON object in gzip, whose checksum and length show any damage. */
export async function encodeBackup(backup: Backup): Promise<Buffer> {
  const header = { cgwardenBackup: FORMAT, version: VERSION, savedAt: new Date() };
  const text = Buffer.from(JSON.stringify({ ...header, ...backup }));
  if (text.length > BACKUP_LIMIT_BYTES)
    throw new UserError(`The state is over a backup's limit of ${formatBytes(BACKUP_LIMIT_BYTES)}. Purge some jobs.`);
  return promisify(gzip)(text);
}

export async function decodeBackup(file: Uint8Array): Promise<Backup> {
  let bytes: Buffer;
  try {
    bytes = await promisify(gunzip)(file, { maxOutputLength: BACKUP_LIMIT_BYTES });
  } catch (error) {
    throw refusal(`The file is damaged, cut short or no backup: ${messageOf(error)}`);
  }
  if (bytes.toString("latin1", 0, START.length) !== START)
    throw refusal("The file is not a backup of cgwarden. A snapshot of Nomad's servers cannot be restored here");
  try {
    const value = JSON.parse(bytes.toString());
    if (value.cgwardenBackup !== FORMAT) throw new Error(`it is from cgwarden ${value.version}; restore it with that`);
    const { jobs, ...rest } = checked(Contents, value, "backup");
    return {
      ...rest,
      jobs: jobs.map((job) => ({ ...job, history: job.history.map(versionOf), latest: versionOf(job.latest) })),
    };
  } catch (error) {
    throw refusal(`The backup cannot be read: ${messageOf(error)}`);
  }
}

function versionOf(saved: { readonly job: object }): JobVersion {
  const job: Job = completeJob(saved.job);
  const [problem] = validateJob(job);
  if (problem) throw new Error(`"${job.ID}" is not valid. ${problem.message.replace(/\.$/, "")}`);
  return { ...saved, job };
}

function refusal(reason: string): UserError {
  return new UserError(`${reason}. Nothing has been changed.`);
}
