import uPlot from "uplot";
import type { ChartData, Mark } from "../figures/charts.ts";

export interface Scene {
  readonly chart: ChartData;
  readonly marks: readonly Mark[];
  /** In Unix seconds. */
  readonly from: number;
  readonly to: number;
}

export interface Plot {
  show(scene: Scene): void;
  destroy(): void;
}

const HEIGHT = 150;
const FONT = "px system-ui, sans-serif";
const POWERS_OF_TWO = Array.from({ length: 50 }, (_, power) => 2 ** power);

/** Read at each drawing, so that a change between light and dark shows. */
const colour =
  (name: string, opacity = "") =>
  (): string =>
    getComputedStyle(document.body).getPropertyValue(`--${name}`) + opacity;

const dataOf = ({ chart }: Scene): uPlot.AlignedData => [chart.seconds, ...chart.lines.map(({ values }) => values)];

export function plot(holder: HTMLElement, first: Scene): Plot {
  let scene = first;
  const { lines, format, least } = scene.chart;
  const axis = {
    stroke: colour("soft"),
    font: `11${FONT}`,
    ticks: { show: false },
    grid: { stroke: colour("rule"), width: 1 },
  };
  const clock = (seconds: number): string => new Date(seconds * 1000).toLocaleTimeString("en-GB");
  const options: uPlot.Options = {
    width: holder.clientWidth,
    height: HEIGHT,
    padding: [16, 24, 0, 0],
    legend: { show: false },
    cursor: { show: false },
    scales: {
      x: { range: () => [scene.from, scene.to] },
      y: { range: (_, _low, high) => [0, Math.max(least, least === 100 ? 0 : high * 1.1)] },
    },
    axes: [
      { ...axis, size: 24, space: 80, grid: { show: false }, values: (_, ticks) => ticks.map(clock) },
      {
        ...axis,
        size: 62,
        space: 24,
        values: (_, ticks) => ticks.map(format),
        ...(least > 100 && { incrs: POWERS_OF_TWO }),
      },
    ],
    series: [
      {},
      ...lines.map(({ isLimit, label }, place) => ({
        points: { show: false },
        width: 1.5,
        ...(isLimit
          ? { stroke: colour("soft"), dash: label === "limit" ? [6, 4] : [2, 3] }
          : { stroke: colour(`line${place}`), fill: place === 0 ? colour("line0", "1f") : undefined }),
      })),
    ],
    hooks: { draw: [(chart) => drawMarks(chart, scene.marks)] },
  };
  const chart = new uPlot(options, dataOf(scene), holder);
  const resizes = new ResizeObserver(() => chart.setSize({ width: holder.clientWidth, height: HEIGHT }));
  resizes.observe(holder);
  const scheme = matchMedia("(prefers-color-scheme: dark)");
  scheme.onchange = () => chart.redraw();
  return {
    show(next) {
      scene = next;
      chart.setData(dataOf(scene));
    },
    destroy() {
      scheme.onchange = null;
      resizes.disconnect();
      chart.destroy();
    },
  };
}

/** A kill is named to the left of its line, and a restart to the right, as one follows the other closely. */
function drawMarks(chart: uPlot, marks: readonly Mark[]): void {
  const [{ ctx, bbox }, unit] = [chart, uPlot.pxRatio];
  const namedAt = new Map<string, number>();
  ctx.save();
  ctx.font = `${11 * unit}${FONT}`;
  ctx.textBaseline = "bottom";
  for (const { seconds, kind } of marks) {
    const [x, isKill] = [Math.round(chart.valToPos(seconds, "x", true)), kind === "OOM kill"];
    ctx.fillStyle = colour(isKill ? "bad" : "soft")();
    ctx.fillRect(x - (isKill ? 2 * unit : 0), bbox.top - 12 * unit, (isKill ? 2 : 1) * unit, bbox.height + 12 * unit);
    if (x - (namedAt.get(kind) ?? -Infinity) < 100 * unit) continue;
    namedAt.set(kind, x);
    ctx.textAlign = isKill ? "right" : "left";
    ctx.fillText(kind, x + (isKill ? -6 : 4) * unit, bbox.top - unit);
  }
  ctx.restore();
}
