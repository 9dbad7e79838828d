import { onDemand } from "../on-demand.ts";
import type { Route } from "../route.ts";

export const JWKS_PATH = "/.well-known/jwks.json";
export const DISCOVERY_PATH = "/.well-known/openid-configuration";

export const variableRoutes: readonly Route[] = [
  ...onDemand(
    () => import("../routes/variables.ts"),
    [
      { method: "GET", path: "vars", filters: true, handle: "listVariables" },
      { method: "GET", path: "var/:id", handle: "readVariable" },
      { method: "PUT", path: "var/:id", handle: "putVariable" },
      { method: "DELETE", path: "var/:id", handle: "deleteVariable" },
    ],
  ),
  ...onDemand(
    () => import("../routes/keys.ts"),
    [
      { method: "GET", path: JWKS_PATH, audience: "anyone", handle: "keySet" },
      { method: "GET", path: DISCOVERY_PATH, audience: "anyone", handle: "discovery" },
      { method: "PUT", path: "operator/keyring/reset", handle: "resetKey" },
    ],
  ),
];
