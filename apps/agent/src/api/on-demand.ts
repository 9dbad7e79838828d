import type { Query } from "./query.ts";
import type { Call, Route } from "./route.ts";

export interface Row extends Route {
  /** The row serves only such requests, and leaves the rest to a later one. */
  readonly when?: (query: Query) => boolean;
}

type Handlers<Name extends string> = Readonly<Record<Name, (call: Call) => unknown>>;

/** Routes whose `handle` names an export of a module, which is loaded once a caller of one of them has been let in. */
export function onDemand<Name extends string>(
  load: () => Promise<Handlers<NoInfer<Name>>>,
  routes: readonly (Omit<Row, "handle"> & { readonly handle: Name })[],
): Row[] {
  return routes.map((route) => ({ ...route, handle: async (call) => (await load())[route.handle](call) }));
}
