import { execFile } from "node:child_process";
import { AccessError } from "../../model/access-error.ts";
import { ownProgram } from "../../util/own-program.ts";
import { createQueue } from "../../util/waiting.ts";

export interface ParseRequest {
  readonly JobHCL: string;
  readonly Variables: string;
  readonly Canonicalize?: boolean | null | undefined;
}

const LIMIT_MS = 30_000;
const HEAP_MB = 512;
const REFUSED = 2;

const inTurn = createQueue(2);

/** The job as JSON, from a process of its own, which takes its memory with it. */
export function parseApart(request: ParseRequest, signal: AbortSignal): Promise<Buffer> {
  const program = ownProgram(new URL("parse-job.js", import.meta.url), new URL("child.ts", import.meta.url));
  const options = {
    signal,
    timeout: LIMIT_MS,
    killSignal: "SIGKILL",
    maxBuffer: Infinity,
    encoding: "buffer",
  } as const;
  const parse = (): Promise<Buffer> =>
    new Promise((resolve, reject) => {
      const argv = [`--max-old-space-size=${HEAP_MB}`, ...program];
      const child = execFile(process.execPath, argv, options, (error, stdout, stderr) => {
        if (!error) resolve(stdout);
        else if (error.code === REFUSED) reject(new AccessError(400, `${stdout}`));
        else if (!error.signal && !signal.aborted)
          reject(new Error(`Cannot parse the job: ${stderr.length ? stderr : error.code}`));
        else reject(new AccessError(400, `The job passes the limit of ${LIMIT_MS / 1000} s or ${HEAP_MB} MB to parse`));
      });
      child.stdin?.on("error", () => {}).end(JSON.stringify(request));
    });
  return inTurn(parse);
}
