import type { Call, Route } from "./route.ts";

type Handlers<Name extends string> = Readonly<Record<Name, (call: Call) => unknown>>;

/** Routes whose `handle` names an export of a module, which is loaded once a caller of one of them has been let in. */
export function onDemand<Name extends string>(
  load: () => Promise<Handlers<NoInfer<Name>>>,
  routes: readonly (Omit<Route, "handle"> & { readonly handle: Name })[],
): Route[] {
  return routes.map((route) => ({ ...route, handle: async (call) => (await load())[route.handle](call) }));
}
