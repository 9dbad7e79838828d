import { CgroupError, KernelError } from "@cgwarden/core";

/** The kernel's verifier refused a program. */
export class VerifierError extends KernelError {
  readonly log: string;

  constructor(name: string, code: string, log: string, cause: unknown) {
    const lastLines = log.trimEnd().split("\n").slice(-4).join("; ");
    super({ operation: "load the eBPF program", path: name, code, hint: `the verifier says: ${lastLines}`, cause });
    this.log = log;
  }
}

/** The interpreter met something that the verifier would refuse, or that only a kernel can do. */
export class ProgramFaultError extends CgroupError {
  override readonly name = "ProgramFaultError";
  /** The instruction's number in the listing. */
  readonly index: number;

  constructor(index: number, problem: string) {
    super(`eBPF instruction ${index}: ${problem}`);
    this.index = index;
  }
}
