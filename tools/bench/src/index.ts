export { describePhases, interleave, median, timeMs } from "./measure.ts";
export { type Row, report } from "./report.ts";
