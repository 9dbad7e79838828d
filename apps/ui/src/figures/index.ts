export { chartsOf, marksOf } from "./charts.ts";
export { explain } from "./explain.ts";
export type { History } from "./history.ts";
