import { allocationStub, wireAllocation } from "../../wire/allocation.ts";
import type { Route } from "../route.ts";
import { written } from "./job-writes.ts";
import { found, schedulerOf } from "./lookup.ts";
import { select } from "./select.ts";

export const allocationRoutes: readonly Route[] = [
  {
    method: "GET",
    path: "allocations",
    watches: "allocations",
    handle(call) {
      const parts = { resources: call.query.flag("resources"), taskStates: call.query.flag("task_states", true) };
      return select(call, call.agent.state.allocations()).map((one) => allocationStub(one, call.agent.node, parts));
    },
  },
  {
    method: "GET",
    path: "allocation/:id",
    watches: "allocations",
    handle: ({ agent, id }) => wireAllocation(found(agent.state.allocation(id), "alloc"), agent.node),
  },
  {
    method: "PUT",
    path: "allocation/:id/stop",
    async handle(call) {
      const noShutdownDelay = call.query.flag("no_shutdown_delay");
      return written(call, await schedulerOf(call).stopAllocation(call.id, { noShutdownDelay }));
    },
  },
];
