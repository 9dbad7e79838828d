import { onDemand } from "../on-demand.ts";
import type { Route } from "../route.ts";

export const fileRoutes: readonly Route[] = onDemand(
  () => import("../routes/files.ts"),
  [
    { method: "GET", path: "client/fs/ls/:id", handle: "list" },
    { method: "GET", path: "client/fs/stat/:id", handle: "stat" },
    { method: "GET", path: "client/fs/cat/:id", handle: "cat" },
    { method: "GET", path: "client/fs/readat/:id", handle: "readAt" },
    { method: "GET", path: "client/fs/stream/:id", handle: "stream" },
    { method: "GET", path: "client/fs/logs/:id", handle: "logs" },
  ],
);
