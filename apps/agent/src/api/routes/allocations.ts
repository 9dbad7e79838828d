import { allocationStub, wireAllocation } from "../../wire/allocation.ts";
import type { Route } from "../route.ts";
import { written } from "./job-writes.ts";
import { list } from "./list.ts";
import { found, schedulerOf } from "./lookup.ts";

export const allocationRoutes: readonly Route[] = [
  {
    method: "GET",
    path: "allocations",
    watches: "allocations",
    filters: true,
    async handle(call) {
      const { state, node } = call.agent;
      const parts = { resources: call.query.flag("resources"), taskStates: call.query.flag("task_states", true) };
      const page = await list(call, state.allocations(), { whole: (one) => wireAllocation(one, node) });
      return page.map((one) => allocationStub(one, node, parts));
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
