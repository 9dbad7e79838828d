import { type Functions, fromBytes, func, toBytes } from "@cgwarden/gotemplate";
import { builtin } from "../../../util/builtin.ts";
import { fail, ofText, sprig } from "./support.ts";

const BASE32 = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";

/** Node decodes anything, so this finds where Go would refuse: it wants whole, padded groups. */
function problemIn(text: string, name: string, alphabet: string, group: number, padding: RegExp): string | undefined {
  const bare = text.replace(/[\r\n]/g, "");
  const stray = bare.replace(padding, "").search(new RegExp(`[^${alphabet}]`));
  if (stray < 0 && bare.length % group === 0) return undefined;
  return `illegal ${name} data at input byte ${stray < 0 ? bare.length - (bare.length % group) : stray}`;
}

function fromBase64(text: string, signs: string, refuse: (problem: string) => string): string {
  const problem = problemIn(text, "base64", `A-Za-z0-9${signs}`, 4, /==?$/);
  return problem ? refuse(problem) : fromBytes(Buffer.from(text, "base64"));
}

const toBase64 = (text: string): string => toBytes(text).toString("base64");

function regroup(values: readonly number[], from: number, to: number): number[] {
  const groups: number[] = [];
  let [held, bits] = [0, 0];
  for (const value of values) {
    held = ((held << from) | value) & 0xffff;
    for (bits += from; bits >= to; bits -= to) groups.push((held >> (bits - to)) & (2 ** to - 1));
  }
  return to < from && bits > 0 ? [...groups, (held << (to - bits)) & (2 ** to - 1)] : groups;
}

function toBase32(text: string): string {
  const digits = regroup([...toBytes(text)], 8, 5).map((value) => BASE32[value]);
  return digits.join("").padEnd(Math.ceil(digits.length / 8) * 8, "=");
}

function fromBase32(text: string): string {
  const values = [...text].map((digit) => BASE32.indexOf(digit)).filter((value) => value >= 0);
  return problemIn(text, "base32", BASE32, 8, /(={6}|={3,4}|=)$/) ?? fromBytes(Buffer.from(regroup(values, 5, 8)));
}

function adler32(text: string): string {
  let [low, high] = [1, 0];
  for (const byte of toBytes(text)) {
    low = (low + byte) % 65521;
    high = (high + low) % 65521;
  }
  return `${high * 65536 + low}`;
}

const digest = (algorithm: string) =>
  func(["string"], (text) => builtin("node:crypto").createHash(algorithm).update(toBytes(text)).digest("hex"));

export const functions: Functions = {
  base64Encode: func(["string"], toBase64),
  base64Decode: func(["string"], (text) => fromBase64(text, "+/", fail)),
  base64URLEncode: func(["string"], (text) => toBase64(text).replaceAll("+", "-").replaceAll("/", "_")),
  base64URLDecode: func(["string"], (text) => fromBase64(text, "_-", fail)),
  md5sum: digest("md5"),
  sha256Hex: digest("sha256"),
  hmacSHA256Hex: func(["string", "string"], (message, key) =>
    builtin("node:crypto").createHmac("sha256", toBytes(key)).update(toBytes(message)).digest("hex"),
  ),
  ...sprig({
    b64enc: func(["string"], toBase64),
    // Sprig's decoders give their error as the text.
    b64dec: func(["string"], (text) => fromBase64(text, "+/", String)),
    b32enc: ofText(toBase32),
    b32dec: ofText(fromBase32),
    sha1sum: digest("sha1"),
    sha256sum: digest("sha256"),
    sha512sum: digest("sha512"),
    adler32sum: ofText(adler32),
  }),
};
