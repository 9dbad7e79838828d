import { AccessError } from "../../model/access-error.ts";
import { onDemand } from "../on-demand.ts";
import type { Route } from "../route.ts";

/** Served by `upgrade`. */
export const actionRoute: Route = {
  method: "GET",
  path: "job/:id/action",
  handle() {
    throw new AccessError(400, "This route needs a WebSocket");
  },
};

export const batchRoutes: readonly Route[] = [
  actionRoute,
  ...onDemand(
    () => import("../routes/batch.ts"),
    [
      { method: "PUT", path: "job/:id/dispatch", handle: "dispatchJson" },
      { method: "PUT", path: "job/:id/dispatch/payload", handle: "dispatchBody" },
      { method: "PUT", path: "job/:id/periodic/force", handle: "force" },
      { method: "GET", path: "job/:id/actions", watches: "jobs", handle: "listActions" },
    ],
  ),
];
