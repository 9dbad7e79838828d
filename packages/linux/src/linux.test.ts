import { closeSync, mkdtempSync, readSync, rmSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { bpf, openEventCounter, sendDatagram, syscall, tryLock, trySyscall, watchDescriptor } from "./index.ts";

const directory = mkdtempSync(join(tmpdir(), "linux-"));
afterAll(() => rmSync(directory, { recursive: true }));

test("a failed call throws its errno's name and the path", () => {
  expect(() => syscall("chdir", "/no/such")).toThrow(
    expect.objectContaining({ code: "ENOENT", syscall: "chdir", message: "ENOENT: chdir '/no/such'" }),
  );
  expect(trySyscall("close", -1)).toBe(-9);
});

test("a string with a NUL is refused rather than cut short", () => {
  expect(() => syscall("chdir", "/\0etc")).toThrow(expect.objectContaining({ code: "EINVAL" }));
});

test("shared locks coexist and keep an exclusive one out until all are released", () => {
  const first = tryLock(directory, "shared");
  const second = tryLock(directory, "shared");
  expect(second).toBeDefined();
  first();
  first();
  expect(tryLock(directory, "exclusive")).toBeUndefined();
  second();
  const exclusive = tryLock(directory, "exclusive");
  expect(tryLock(directory, "shared")).toBeUndefined();
  exclusive();
});

test("locking a missing path is an error, not a conflict", () => {
  expect(() => tryLock(join(directory, "missing"), "shared")).toThrow(expect.objectContaining({ code: "ENOENT" }));
});

test("an event counter reports each time that it is signalled", async () => {
  let signalled = (_value) => {};
  const counter = openEventCounter(() => signalled("signalled"));
  for (let round = 0; round < 2; round++) {
    const heard = new Promise((resolve) => {
      signalled = resolve;
    });
    writeSync(counter.descriptor, new BigUint64Array([1n]));
    expect(await heard).toBe("signalled");
  }
  counter.close();
  counter.close();
});

test("a datagram reaches a unix socket", async () => {
  const socket = syscall("socket", 1, 2, 0);
  const path = join(directory, "notify");
  const address = Buffer.concat([Buffer.from([1, 0]), Buffer.from(path)]);
  syscall("bind", socket, address, address.length);
  sendDatagram(path, "READY=1");
  await new Promise((resolve) => {
    const stop = watchDescriptor(socket, () => resolve(stop()));
  });
  const bytes = Buffer.alloc(64);
  expect(bytes.toString("utf8", 0, readSync(socket, bytes))).toBe("READY=1");
  closeSync(socket);
});

test("a failed bpf call leaves no address behind in the attributes", () => {
  const attr = new Uint8Array(16);
  const noSuchCommand = 9999;
  expect(() => bpf(noSuchCommand, attr, [{ holder: attr, offset: 8, target: new Uint8Array(8) }])).toThrow(/bpf/);
  expect(attr).toEqual(new Uint8Array(16));
});
