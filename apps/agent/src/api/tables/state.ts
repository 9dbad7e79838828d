import { onDemand } from "../on-demand.ts";
import { registryOf } from "../registry.ts";
import type { Route } from "../route.ts";

const watches: Route["watches"] = ({ agent }) => registryOf(agent);

/** These come before the node's, where `node/pools` would be a node's ID. */
export const stateRoutes: readonly Route[] = [
  ...onDemand(
    () => import("../routes/namespaces.ts"),
    [
      { method: "GET", path: "namespaces", watches, filters: true, handle: "listNamespaces" },
      { method: "PUT", path: "namespace", handle: "applyNamespace" },
      { method: "GET", path: "namespace/:id", watches, handle: "readNamespace" },
      { method: "PUT", path: "namespace/:id", handle: "applyNamespace" },
      { method: "DELETE", path: "namespace/:id", handle: "deleteNamespace" },
    ],
  ),
  ...onDemand(
    () => import("../routes/node-pools.ts"),
    [
      { method: "GET", path: "node/pools", watches, filters: true, handle: "listPools" },
      { method: "PUT", path: "node/pools", handle: "applyPool" },
      { method: "GET", path: "node/pool/:id", watches, handle: "readPool" },
      { method: "PUT", path: "node/pool/:id", handle: "applyPool" },
      { method: "DELETE", path: "node/pool/:id", handle: "deletePool" },
      { method: "GET", path: "node/pool/:id/jobs", watches: "jobs", filters: true, handle: "listPoolJobs" },
      { method: "GET", path: "node/pool/:id/nodes", watches: "anything", filters: true, handle: "listPoolNodes" },
    ],
  ),
  ...onDemand(
    () => import("../routes/backup.ts"),
    [
      { method: "GET", path: "operator/snapshot", handle: "saveBackup" },
      { method: "PUT", path: "operator/snapshot", handle: "restoreBackup" },
    ],
  ),
];
