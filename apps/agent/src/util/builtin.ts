import { createRequire } from "node:module";

interface Builtins {
  "node:crypto": typeof import("node:crypto");
  "node:http": typeof import("node:http");
  "node:http2": typeof import("node:http2");
  "node:https": typeof import("node:https");
  "node:tls": typeof import("node:tls");
}

/** An `import` of these runs their lazy getters. From Node 22 on, that costs `node:http` 26 ms and 12 MB. */
export function builtin<Name extends keyof Builtins>(name: Name): Builtins[Name] {
  return createRequire(import.meta.url)(name);
}
