import { onDemand } from "../on-demand.ts";
import type { Query } from "../query.ts";
import type { Route } from "../route.ts";

export const watchingRoutes: readonly Route[] = [
  ...onDemand(
    () => import("../routes/events.ts"),
    [
      { method: "GET", path: "event/stream", when: asksOnlyForServices, audience: "proxies", handle: "streamEvents" },
      { method: "GET", path: "event/stream", handle: "streamEvents" },
    ],
  ),
  ...onDemand(
    () => import("../routes/search.ts"),
    [
      { method: "PUT", path: "search", handle: "searchByPrefix" },
      { method: "PUT", path: "search/fuzzy", handle: "searchFuzzily" },
    ],
  ),
  ...onDemand(
    () => import("../routes/members.ts"),
    [
      { method: "GET", path: "agent/members", handle: "members" },
      { method: "GET", path: "status/peers", handle: "peers" },
      { method: "GET", path: "agent/servers", handle: "servers" },
    ],
  ),
  ...onDemand(() => import("../routes/monitor.ts"), [{ method: "GET", path: "agent/monitor", handle: "monitor" }]),
];

function asksOnlyForServices(query: Query): boolean {
  const topics = query.all("topic");
  return topics.length > 0 && topics.every((topic) => /^Service(:|$)/.test(topic));
}
