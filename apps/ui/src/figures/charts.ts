import type { TaskState } from "../api/records.ts";
import { bytes, percent } from "../format.ts";
import type { Figure, History } from "./history.ts";

export interface Line {
  readonly label: string;
  readonly isLimit: boolean;
  readonly values: (number | null)[];
}

export interface ChartData {
  readonly title: string;
  readonly format: (value: number) => string;
  /** The axis reaches at least this far, so that noise looks like noise. */
  readonly least: number;
  readonly seconds: number[];
  /** Empty where the host cannot tell. */
  readonly lines: Line[];
}

export interface Mark {
  readonly seconds: number;
  readonly kind: "restart" | "OOM kill";
}

type Plan = [title: string, format: ChartData["format"], least: number, lines: Partial<Record<Figure, string>>];

const PLANS: readonly Plan[] = [
  ["CPU, in % of a core", percent, 10, { cpuPercent: "used", cpuLimitPercent: "limit" }],
  ["Throttled, in % of the time", percent, 100, { throttledPercent: "held back" }],
  [
    "Memory",
    bytes,
    2 ** 20,
    { memoryBytes: "used", workingSetBytes: "working set", memoryHighBytes: "soft limit", memoryLimitBytes: "limit" },
  ],
  [
    "Pressure, in % of the time",
    percent,
    100,
    { cpuPressurePercent: "CPU", memoryPressurePercent: "memory", ioPressurePercent: "I/O" },
  ],
  ["I/O", (value) => `${bytes(value)}/s`, 2 ** 16, { readBytesPerSecond: "read", writeBytesPerSecond: "written" }],
];

export function chartsOf({ points }: History): ChartData[] {
  // A run's first point covers no time. A blank before it keeps one run's line from joining the next.
  const spaced = points.flatMap((point) => (point.seconds ? [point] : [{ atMs: point.atMs - 1, seconds: 0 }, point]));
  const seconds = spaced.map(({ atMs }) => atMs / 1000);
  return PLANS.map(([title, format, least, labels]) => {
    const lines = Object.entries(labels).map(([figure, label]) => ({
      label,
      isLimit: label.endsWith("limit"),
      values: spaced.map((point: Partial<Record<string, number>>) => point[figure] ?? null),
    }));
    return {
      title,
      format,
      least,
      seconds,
      lines: lines.filter(({ values }) => values.some((value) => value !== null)),
    };
  });
}

export function marksOf(state: TaskState | undefined): Mark[] {
  return (state?.Events ?? []).flatMap(({ Type, Time, Details }): Mark[] => {
    if (Type === "Out Of Memory") return [{ seconds: Time / 1e9, kind: "OOM kill" }];
    return Type === "Restarting" ? [{ seconds: (Time + Number(Details.start_delay ?? 0)) / 1e9, kind: "restart" }] : [];
  });
}
