import { createRequire } from "node:module";
import { quote } from "../diagnostics.ts";
import { Failure } from "../values/failure.ts";
import { type Functions, fixed, ofText } from "./define.ts";

/** Loaded on first use: it takes longer than parsing a job does. */
function crypto(): typeof import("node:crypto") {
  return createRequire(process.execPath)("node:crypto");
}

const NAMESPACES = new Map(Object.entries({ dns: "0", url: "1", oid: "2", x500: "4" }));

function nameBasedUuid(namespace: string, name: string): string {
  const known = NAMESPACES.get(namespace);
  const hex = known ? `6ba7b81${known}9dad11d180b400c04fd430c8` : namespace.replace(/^urn:uuid:|[{}-]/g, "");
  if (!/^[\da-f]{32}$/i.test(hex)) throw new Failure(`${quote(namespace)} is not dns, url, oid, x500 or a UUID.`);
  const bytes = crypto().createHash("sha1").update(hex, "hex").update(name).digest();
  bytes.writeUInt8((bytes.readUInt8(6) & 0x0f) | 0x50, 6);
  bytes.writeUInt8((bytes.readUInt8(8) & 0x3f) | 0x80, 8);
  return bytes.toString("hex", 0, 16).replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

const digest = (algorithm: string): Functions[string] =>
  ofText((text) => crypto().createHash(algorithm).update(text).digest("hex"));

export const hashFunctions: Functions = {
  md5: digest("md5"),
  sha1: digest("sha1"),
  sha256: digest("sha256"),
  sha512: digest("sha512"),
  uuidv4: fixed(() => crypto().randomUUID()),
  uuidv5: ofText(nameBasedUuid),
};
