import { createHash } from "node:crypto";

const fail = (code) => {
  throw Object.assign(new Error(code), { code });
};

/** Just enough of `bpf()` to count calls and descriptors. The fake kernel is built on this package, so it cannot serve. */
export function createStubPort({ canReplace = true } = {}) {
  const programs = [];
  const descriptors = new Map();
  const attached = new Map();
  let nextDescriptor = 3;
  const open = (thing) => {
    descriptors.set(nextDescriptor, thing);
    return nextDescriptor++;
  };
  const stub = {
    programs,
    descriptors,
    /** Runs before each call, and may throw an errno or change the state. */
    before: (_command, _target) => {},
    attachedTo: (directory) => attached.get(directory) ?? attached.set(directory, []).get(directory),
    openDirectory: (directory) => (directory === "/gone" ? fail("ENOENT") : open(stub.attachedTo(directory))),
    close: (descriptor) => descriptors.delete(descriptor) || fail("EBADF"),
    call(command, bytes, pointers = []) {
      const attributes = Buffer.from(bytes.buffer);
      const word = (offset) => attributes.readUInt32LE(offset);
      const at = (offset) => descriptors.get(word(offset)) ?? fail("EBADF");
      const target = (offset, holder = bytes) =>
        pointers.find((p) => p.holder === holder && p.offset === offset)?.target;
      const indexOf = (program) => (at(0).includes(program) ? at(0).indexOf(program) : fail("ENOENT"));
      stub.before(command, target);
      if (command === 5) {
        programs.push({ id: programs.length + 1, code: target(8), name: attributes.subarray(48, 64) });
        return open(programs.at(-1));
      }
      if (command === 13) return open(programs[word(0) - 1] ?? fail("ENOENT"));
      if (command === 8 && word(12) & 4) at(0)[canReplace ? indexOf(at(16)) : fail("EINVAL")] = at(4);
      else if (command === 8) at(0).push(at(4));
      if (command === 9) at(0).splice(indexOf(at(4)), 1);
      if (command === 16) {
        new Uint32Array(target(16).buffer).set(at(0).map(({ id }) => id));
        attributes.writeUInt32LE(at(0).length, 24);
      }
      if (command === 15) {
        const { id, code, name } = at(0);
        const info = Buffer.from(target(8).buffer);
        info.writeUInt32LE(id, 4);
        createHash("sha1").update(code).digest().copy(info, 8, 0, 8);
        info.writeUInt32LE(code.length, 20);
        info.set(name, 64);
        target(32, target(8))?.set(code);
      }
      return 0;
    },
  };
  return stub;
}

export const refuse = fail;
