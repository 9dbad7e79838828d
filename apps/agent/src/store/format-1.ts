import { fromBufferKey } from "ordered-binary";
import { Damage } from "./damage.ts";
import { lmdbEntries } from "./lmdb-pages.ts";
import { CHECKSUM_LENGTH, checksum, encodeLine, FORMAT_KEY } from "./log-format.ts";

/** The records of a store of format 1, as today's lines. There, a value is the checksum of its name and JSON, then the JSON. */
export function* linesOfFormat1(file: number, fileBytes: number): Generator<Buffer> {
  for (const { key, value } of lmdbEntries(file, fileBytes)) {
    // The library takes a NUL in a long key for the boundary between two keys.
    const name = [fromBufferKey(key)].flat().map(String).join("\0");
    if (name === FORMAT_KEY) continue;
    const stored = value();
    const json = stored.subarray(CHECKSUM_LENGTH);
    if (stored.toString("latin1", 0, CHECKSUM_LENGTH) !== checksum(name, json))
      throw new Damage(`the record ${JSON.stringify(name)} fails its checksum`);
    yield encodeLine(name, json.toString(), true);
  }
}
