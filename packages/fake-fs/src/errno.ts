import { constants } from "node:os";

/** A refusal on its way to the port, which adds the operation and the path. Cheaper than an `Error`. */
export class Refusal {
  readonly code: string;

  constructor(code: string) {
    this.code = code;
  }
}

export function fail(code: keyof typeof constants.errno): never {
  throw new Refusal(code);
}

/** Runs `action`, turning a refusal into an error shaped like those of `node:fs`. */
export function systemCall<T>(syscall: string, path: string, action: () => T): T {
  try {
    return action();
  } catch (thrown) {
    if (!(thrown instanceof Refusal)) throw thrown;
    const { code } = thrown;
    const errno = -(constants.errno[code as keyof typeof constants.errno] ?? 0);
    throw Object.assign(new Error(`${code}: ${syscall} '${path}'`), { code, errno, syscall, path });
  }
}
