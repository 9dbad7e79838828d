import { readSync } from "node:fs";
import { Damage } from "./damage.ts";

// Format 1 is an LMDB file. Only reading is needed, and LMDB itself trusts its file, so that a bad page crashes it.

const MAGIC = 0xbeefc0de;
const DATA_VERSION = 2;
const PAGE = { number: 0, transaction: 8, flags: 18, lower: 20, upper: 22, body: 24 } as const;
const META = { magic: 24, version: 28, mapBytes: 40, pageBytes: 48, freeRoot: 88, depth: 102 } as const;
const MAIN = { leaves: 112, entries: 128, root: 136, lastPage: 144, transaction: 152, end: 160 } as const;
const KIND = { branch: 1, leaf: 2, meta: 8 } as const;
const NODE_BYTES = 8;
const ON_OTHER_PAGES = 1;
const SMALLEST_PAGE = 4096;

export interface LmdbEntry {
  readonly key: Buffer;
  value(): Buffer;
}

/** Every entry, in the order of the keys. Throws `Damage` for any page that is not what the tree says. */
export function* lmdbEntries(file: number, fileBytes: number): Generator<LmdbEntry> {
  const read = (at: number, length: number): Buffer => {
    if (at + length > fileBytes) throw new Damage(`it ends at byte ${fileBytes}, before its last page`);
    const bytes = Buffer.allocUnsafe(length);
    readSync(file, bytes, 0, length, at);
    return bytes;
  };
  const { meta, pageBytes } = newestHeader(read);
  const seen = new Set<number>();
  let count = 0;

  function* below(number: number, depth: number): Generator<LmdbEntry> {
    const page = read(number * pageBytes, pageBytes);
    const expect = (holds: boolean): void => {
      if (!holds) throw new Damage(`its page ${number} is not a part of its tree`);
    };
    const end = PAGE.body + page.readUInt16LE(PAGE.lower);
    const kind = page.readUInt16LE(PAGE.flags) & 0xf;
    expect(!seen.has(number) && wide(page, PAGE.number) === number && end <= pageBytes);
    expect(kind === (depth > 1 ? KIND.branch : KIND.leaf));
    seen.add(number);
    for (let pointer = PAGE.body; pointer + 2 <= end; pointer += 2) {
      const node = PAGE.body + page.readUInt16LE(pointer);
      expect(node + NODE_BYTES <= pageBytes);
      if (depth > 1) {
        yield* below(page.readUIntLE(node, 6), depth - 1);
        continue;
      }
      const [length, isLarge] = [page.readUInt32LE(node), page.readUInt16LE(node + 4) & ON_OTHER_PAGES];
      const data = node + NODE_BYTES + page.readUInt16LE(node + 6);
      expect(data + (isLarge ? 8 : length) <= pageBytes);
      count++;
      yield {
        key: page.subarray(node + NODE_BYTES, data),
        value: () =>
          isLarge ? read(wide(page, data) * pageBytes + PAGE.body, length) : page.subarray(data, data + length),
      };
    }
  }

  yield* below(wide(meta, MAIN.root), meta.readUInt16LE(META.depth));
  if (count !== wide(meta, MAIN.entries))
    throw new Damage(`it holds ${count} of its ${wide(meta, MAIN.entries)} records`);
}

/** Commits go to the two header pages in turn. LMDB falls back on the older one, and so loses the last commit unseen. */
function newestHeader(read: (at: number, length: number) => Buffer): { meta: Buffer; pageBytes: number } {
  const header = (at: number, which: string): Buffer => {
    const meta = read(at, MAIN.end);
    if (meta.readUInt32LE(META.magic) === MAGIC && meta.readUInt32LE(META.version) === DATA_VERSION) return meta;
    throw new Damage(`its ${which} header page is not one`);
  };
  const first = header(0, "first");
  const pageBytes = first.readUInt32LE(META.pageBytes);
  if (pageBytes < SMALLEST_PAGE || pageBytes > 65_536) throw new Damage("its first header page gives no page size");
  const second = header(pageBytes, "second");
  const lead = wide(second, MAIN.transaction) - wide(first, MAIN.transaction);
  if (Math.abs(lead) !== 1) throw new Damage("its two header pages are not of consecutive commits");
  return { meta: lead > 0 ? second : first, pageBytes };
}

function wide(bytes: Buffer, at: number): number {
  return Number(bytes.readBigUInt64LE(at));
}

export const LONE_ENTRY_BYTES: number = 3 * SMALLEST_PAGE;

/** A whole LMDB file with one short entry. */
export function lmdbWithLoneEntry(key: string, value: string): Buffer {
  const file = Buffer.alloc(LONE_ENTRY_BYTES);
  const [first, second, leaf] = [0, 1, 2].map((number) => {
    const page = file.subarray(number * SMALLEST_PAGE, (number + 1) * SMALLEST_PAGE);
    page.writeUInt8(number, PAGE.number);
    page.writeUInt8(number < 2 ? KIND.meta : KIND.leaf, PAGE.flags);
    return page;
  }) as [Buffer, Buffer, Buffer];
  for (const [transaction, meta] of [first, second].entries()) {
    meta.writeUInt32LE(MAGIC, META.magic);
    meta.writeUInt32LE(DATA_VERSION, META.version);
    meta.writeUInt32LE(LONE_ENTRY_BYTES, META.mapBytes);
    meta.writeUInt32LE(SMALLEST_PAGE, META.pageBytes);
    meta.writeBigInt64LE(-1n, META.freeRoot);
    for (const field of [META.depth, MAIN.leaves, MAIN.entries]) meta.writeUInt8(1, field);
    for (const field of [MAIN.root, MAIN.lastPage]) meta.writeUInt8(2, field);
    meta.writeUInt8(transaction, MAIN.transaction);
  }
  const node = SMALLEST_PAGE / 2;
  leaf.writeUInt16LE(2, PAGE.lower);
  for (const field of [PAGE.upper, PAGE.body]) leaf.writeUInt16LE(node - PAGE.body, field);
  leaf.writeUInt32LE(value.length, node);
  leaf.writeUInt16LE(key.length, node + 6);
  leaf.write(key + value, node + NODE_BYTES);
  return file;
}
