import type { IncomingMessage, ServerResponse } from "node:http";
import { type GenericSchema, getDotPath, safeParse } from "valibot";
import { AccessError } from "../model/access-error.ts";
import { messageOf } from "../model/errors.ts";
import { formatBytes, formatDuration } from "../model/units.ts";
import type { ApiLimits } from "./limits.ts";

/** An empty body is read as `{}`. */
export async function readJson(
  request: IncomingMessage,
  response: ServerResponse,
  limits: ApiLimits,
): Promise<unknown> {
  const bytes = await readBody(request, response, limits);
  let value: unknown;
  try {
    // The decoder drops a byte order mark.
    value = JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes).trim() || "{}");
  } catch (error) {
    throw new AccessError(400, `The request body is not valid JSON: ${messageOf(error)}`);
  }
  if (isDeeperThan(value, limits.jsonDepth)) {
    throw new AccessError(400, `The request body is nested more than ${limits.jsonDepth} levels deep`);
  }
  return value;
}

export function checked<T>(schema: GenericSchema<unknown, T>, value: unknown, what: string): T {
  const result = safeParse(schema, value, { abortEarly: true });
  if (result.success) return result.output;
  const [issue] = result.issues;
  const field = getDotPath(issue);
  const problem = issue.input === undefined ? "it is missing" : issue.message.slice(0, 200);
  throw new AccessError(400, `Invalid ${what}${field ? ` at ${field}` : ""}: ${problem}`);
}

export function readBody(request: IncomingMessage, response: ServerResponse, limits: ApiLimits): Promise<Buffer> {
  const tooLarge = (): Error =>
    new AccessError(413, `The request body is over the limit of ${formatBytes(limits.bodyBytes)}`);
  if (Number(request.headers["content-length"]) > limits.bodyBytes) throw tooLarge();
  if (request.headers.expect) response.writeContinue();
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    const fail = (error: Error): void => {
      clearTimeout(timer);
      request.off("data", take);
      chunks.length = 0;
      reject(error);
    };
    const take = (chunk: Buffer): void => {
      size += chunk.length;
      if (size > limits.bodyBytes) fail(tooLarge());
      else chunks.push(chunk);
    };
    const timer = setTimeout(
      () => fail(new AccessError(408, `The request body did not arrive within ${formatDuration(limits.bodyMs)}`)),
      limits.bodyMs,
    );
    request.on("data", take);
    request.once("error", () => fail(new AccessError(400, "The request body was cut short")));
    request.once("end", () => {
      clearTimeout(timer);
      resolve(Buffer.concat(chunks));
    });
  });
}

function isDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((child) => isDeeperThan(child, levels - 1));
}
