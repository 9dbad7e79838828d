export { alu, move, moveSigned, negate, swapBytes } from "./alu.ts";
export { call, exit, jump, jumpFar, jumpIf, label } from "./jump.ts";
export { atomic, load, loadConstant, store } from "./memory.ts";
