// Assembles each stub and fails if the bytes that we ship differ. Needs binutils for both architectures.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { STUBS } from "../src/stub.ts";

const TOOL_PREFIXES = { x64: "x86_64-linux-gnu", arm64: "aarch64-linux-gnu" } as const;

const scratch = mkdtempSync(join(tmpdir(), "stub-"));
try {
  for (const arch of ["x64", "arm64"] as const) {
    const output = join(scratch, arch);
    execFileSync(`${TOOL_PREFIXES[arch]}-as`, ["-o", output, join(import.meta.dirname, `${arch}.S`)]);
    execFileSync(`${TOOL_PREFIXES[arch]}-objcopy`, ["-O", "binary", "-j", ".text", output]);
    const assembled = readFileSync(output, "hex");
    if (assembled === STUBS[arch].code) {
      console.log(`${arch}: the ${assembled.length / 2} bytes in src/stub.ts match stub/${arch}.S`);
    } else {
      console.error(`${arch}: src/stub.ts is out of date. stub/${arch}.S assembles to:\n${assembled}`);
      process.exitCode = 1;
    }
  }
} finally {
  rmSync(scratch, { recursive: true });
}
