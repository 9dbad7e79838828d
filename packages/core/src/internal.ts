// For programs written before the engine had a package of its own. No package of ours imports it.
export type { CurrentText as Present, Location as Site } from "../../engine/src/index.ts";
export * from "../../engine/src/index.ts";
export * from "./util.ts";
