import { expect, test } from "vitest";
import { readArtifactSource } from "../src/artifact-source.ts";

test.each([
  ["github.com/a/b", { protocol: "git", url: "https://github.com/a/b.git", subdir: "" }],
  ["github.com/a/b.git/c//d?ref=v1", { url: "https://github.com/a/b.git", subdir: "c/d", ref: "v1" }],
  ["git@host:a/b.git//c?sshkey=a+b", { protocol: "git", url: "ssh://git@host/a/b.git", subdir: "c", sshKey: "a+b" }],
  ["git::ssh://me@host:2222/b?depth=1", { url: "ssh://me@host:2222/b", depth: 1 }],
  ["git://host/b", { protocol: "git", url: "git://host/b" }],
  [
    " https://host/a.tar.gz?sig=a%20b~ ",
    { protocol: "http", url: "https://host/a.tar.gz?sig=a%20b~", archive: "tar.gz" },
  ],
  ["https://host/a.zip?archive=false&ref=x", { url: "https://host/a.zip?ref=x", archive: undefined }],
  ["https://host/a?checksum=file:https://host/SUMS", { subdir: "", checksum: { file: "https://host/SUMS" } }],
  [`https://host/a?checksum=${"A".repeat(40)}`, { checksum: { algorithm: "sha1", hex: "a".repeat(40) } }],
])("%s is read", (source, expected) => {
  expect(readArtifactSource(source)).toMatchObject(expected);
});

test.each([
  ["bucket.s3.amazonaws.com/a", /"s3" is not supported/],
  ["gcs::https://host/a", /"gcs" is not supported/],
  ["hg::http://host/a", /"hg" is not supported/],
  ["ftp://me:hush@host/a", /"ftp" is not supported/],
  ["/srv/a", /"file" is not supported/],
  ["git::file:///srv/a", /"git::file" is not supported/],
  ["git::ssh://me:hush@host:a/b", /must be like/],
  ["host/a", /must be like/],
  ["https://host/a.zip//../b", /cannot hold ".."/],
  ["https://host/a?archive=rar", /not "rar"/],
  ["https://host/a?checksum=sha256:ab", /64 hexadecimal digits/],
  ["git::https://host/a?ref=--help", /cannot start with "-"/],
  ["git::https://host/a?token=hush", /not "token"/],
])("%s is refused, and not quoted", (source, reason) => {
  expect(() => readArtifactSource(source)).toThrow(reason);
  expect(() => readArtifactSource(source)).not.toThrow(/hush/);
});
