import { builtin } from "../util/builtin.ts";
import { plainAddress } from "./addresses.ts";

// A local client without a token sends a challenge. The refusal names the token's file and proves that the agent
// knows what is in it, so an impostor on the agent's port is never sent the token, nor any other file.

export const TOKEN_FILE = "api.token";
export const CHALLENGE_HEADER = "x-cgwarden-challenge";
export const TOKEN_FILE_HEADER = "x-cgwarden-token-file";
export const PROOF_HEADER = "x-cgwarden-token-proof";

/** The agent's address is part of the proof, so it cannot be relayed from another port. */
export function proveToken(token: string, challenge: string, address?: string, port?: number): string {
  return builtin("node:crypto")
    .createHmac("sha256", token)
    .update(`${plainAddress(address)} ${port} ${challenge}`)
    .digest("hex");
}
