import { onDemand } from "../on-demand.ts";
import type { Route } from "../route.ts";

/** The web page, and what it needs beyond Nomad's routes. */
export const pageRoutes: readonly Route[] = [
  ...onDemand(
    () => import("../ui/page.ts"),
    [
      { method: "GET", path: "/", audience: "visitors", handle: "redirect" },
      { method: "GET", path: "/ui/*", audience: "visitors", handle: "serve" },
    ],
  ),
  ...onDemand(
    () => import("../ui/sign-in.ts"),
    [
      { method: "PUT", path: "acl/token/onetime", handle: "issue" },
      { method: "PUT", path: "acl/token/onetime/exchange", audience: "anyone", handle: "exchange" },
    ],
  ),
  ...onDemand(() => import("../ui/node-load.ts"), [{ method: "GET", path: "cgwarden/node", handle: "readLoad" }]),
  ...onDemand(() => import("../ui/doctor.ts"), [{ method: "GET", path: "cgwarden/doctor", handle: "examineApart" }]),
  ...onDemand(
    () => import("../ui/history.ts"),
    [{ method: "GET", path: "cgwarden/allocation/:id/history", handle: "readHistory" }],
  ),
];
