import { readSync } from "node:fs";
import { Damage } from "./damage.ts";
import { brokenLine, decodeLine, decodeSeal, isIntact, LOG_AT, SEAL_AT, SEAL_BYTES } from "./log-format.ts";
import { type Place, Places } from "./places.ts";

const CHUNK_BYTES = 256 * 1024;

export interface LogContents {
  readonly places: Places;
  /** Of the last whole write. */
  readonly end: number;
  /** A write that a crash cut short lies past `end`. Nobody was told that it had worked. */
  readonly hasTornWrite: boolean;
}

/** Checks every line. All that the seal covers must be there; past it, the log ends with its last whole write. */
export function readLog(file: number, fileBytes: number): LogContents {
  const sealed = readSeal(file);
  if (sealed === undefined) throw new Damage("the note of its length fails its checksum");
  if (fileBytes < sealed) throw new Damage(`it ends at byte ${fileBytes} of ${sealed}`);
  const places = new Places();
  const unfinished: [name: string, place: Place | undefined][] = [];
  let [at, end, hasTornWrite] = [LOG_AT, LOG_AT, false];
  for (const line of linesOf(file)) {
    if (!isIntact(line)) {
      if (at < sealed) throw brokenLine(line, at);
      hasTornWrite = at > end || Boolean(line[0]);
      break;
    }
    const { name, isRemoval, endsWrite } = decodeLine(line);
    unfinished.push([name, isRemoval ? undefined : { at, length: line.length }]);
    at += line.length;
    if (!endsWrite && at > sealed) continue;
    for (const change of unfinished.splice(0)) places.set(...change);
    end = at;
  }
  return { places, end, hasTornWrite };
}

export function readSeal(file: number): number | undefined {
  const seal = Buffer.alloc(SEAL_BYTES);
  readSync(file, seal, 0, SEAL_BYTES, SEAL_AT);
  return decodeSeal(seal);
}

/** The last is whatever follows the last line feed, or reaches the first zero. Each is good until the next is asked for. */
function* linesOf(file: number): Generator<Buffer> {
  const space = Buffer.allocUnsafe(CHUNK_BYTES);
  const pieces: Buffer[] = [];
  for (let at = LOG_AT; ; at += CHUNK_BYTES) {
    let rest = space.subarray(0, readSync(file, space, 0, CHUNK_BYTES, at));
    const isLast = rest.length < CHUNK_BYTES;
    for (let end = rest.indexOf(10) + 1; end > 0; end = rest.indexOf(10) + 1) {
      yield pieces.length > 0 ? Buffer.concat([...pieces.splice(0), rest.subarray(0, end)]) : rest.subarray(0, end);
      rest = rest.subarray(end);
    }
    pieces.push(Buffer.from(rest));
    if (isLast || rest.includes(0)) return yield Buffer.concat(pieces);
  }
}
