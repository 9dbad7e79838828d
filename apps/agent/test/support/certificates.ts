import { generateKeyPairSync, type KeyObject, sign } from "node:crypto";

export interface Identity {
  readonly name: string;
  readonly privateKey: KeyObject;
  /** Both in PEM. */
  readonly cert: string;
  readonly key: string;
}

const hex = (text: string): Buffer => Buffer.from(text, "hex");
const sequence = (...parts: Buffer[]): Buffer => der(0x30, ...parts);
const ECDSA_SHA256 = sequence(hex("06082a8648ce3d040302"));

/** An X.509 certificate for `name` and 127.0.0.1; without an issuer, a CA. Made here so that no key is committed. */
export function issue(name: string, issuer?: Identity): Identity {
  const { publicKey, privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const isAuthority = sequence(hex("0603551d13"), der(4, sequence(hex("0101ff"))));
  const otherNames = sequence(hex("0603551d11"), der(4, sequence(der(0x82, Buffer.from(name)), hex("87047f000001"))));
  const body = sequence(
    hex("a003020102020101"),
    ECDSA_SHA256,
    commonName(issuer?.name ?? name),
    sequence(der(0x17, Buffer.from("200101000000Z")), der(0x18, Buffer.from("99991231235959Z"))),
    commonName(name),
    publicKey.export({ type: "spki", format: "der" }),
    der(0xa3, sequence(issuer ? otherNames : isAuthority)),
  );
  const signature = der(3, hex("00"), sign("sha256", body, issuer?.privateKey ?? privateKey));
  const base64 = sequence(body, ECDSA_SHA256, signature)
    .toString("base64")
    .replace(/.{1,64}/g, "$&\n");
  return {
    name,
    privateKey,
    cert: `-----BEGIN CERTIFICATE-----\n${base64}-----END CERTIFICATE-----\n`,
    key: String(privateKey.export({ type: "pkcs8", format: "pem" })),
  };
}

function commonName(name: string): Buffer {
  return sequence(der(0x31, sequence(hex("0603550403"), der(0x0c, Buffer.from(name)))));
}

function der(tag: number, ...parts: Buffer[]): Buffer {
  const content = Buffer.concat(parts);
  const { length } = content;
  const size = length < 0x80 ? [length] : length < 0x100 ? [0x81, length] : [0x82, length >> 8, length & 0xff];
  return Buffer.concat([Buffer.from([tag, ...size]), content]);
}
