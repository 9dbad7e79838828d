import { useLayoutEffect, useRef } from "preact/hooks";
import type { Loaded } from "../api/live.ts";
import type { TaskState } from "../api/records.ts";
import { type ChartData, chartsOf, type Mark, marksOf } from "../figures/charts.ts";
import type { History } from "../figures/history.ts";
import { Empty, Pending } from "../parts/layout.tsx";
import { type Plot, plot, type Scene } from "./plot.ts";

export function Metrics({ history, state }: { history: Loaded<History>; state: TaskState | undefined }) {
  if (!history.value) return <Pending of={history} />;
  const { nowMs, points } = history.value;
  const [first, last] = [points[0], points.at(-1)];
  const isOver = state?.State === "dead";
  if (!first || !last || (points.length < 2 && !isOver)) {
    return (
      <Empty>
        {isOver
          ? "Figures are taken only while somebody looks, and this task has ended. See its events and its logs."
          : "Figures are taken from now on, while the task runs."}
      </Empty>
    );
  }
  const to = (isOver ? Math.min(nowMs, last.atMs + 5000) : nowMs) / 1000;
  const from = Math.min(first.atMs / 1000, to - 30);
  const marks = marksOf(state).filter(({ seconds }) => seconds >= from && seconds <= to);
  return (
    <>
      <div class="columns charts">
        {chartsOf(history.value).map((chart) => (
          <Chart key={chart.title} {...{ chart, marks, from, to }} />
        ))}
      </div>
      {marks.length > 0 && <p class="soft">Marked: {marks.map(describe).join(", ")}.</p>}
    </>
  );
}

const describe = ({ kind, seconds }: Mark): string => `${kind} at ${new Date(seconds * 1000).toLocaleTimeString()}`;

function summary({ lines, format }: ChartData): string {
  return lines.map(({ label, values }) => `${label}: at most ${format(Math.max(...values.map(Number)))}`).join("; ");
}

function Chart(scene: Scene) {
  const { title, lines, format } = scene.chart;
  const holder = useRef<HTMLDivElement>(null);
  const drawn = useRef<Plot | undefined>(undefined);
  useLayoutEffect(() => {
    drawn.current = holder.current ? plot(holder.current, scene) : undefined;
    return drawn.current?.destroy;
  }, [lines.map(({ label }) => label).join()]);
  useLayoutEffect(() => drawn.current?.show(scene));
  return (
    <section class="card">
      <h2>{title}</h2>
      {lines.length === 0 ? (
        <Empty>This host gives no such figures for the task. They need cgroups, and some need version 2.</Empty>
      ) : (
        <>
          <div ref={holder} class="plot" role="img" aria-label={`${title}. ${summary(scene.chart)}`} />
          <ul class="legend">
            {lines.map(({ label, isLimit, values }, place) => (
              <li key={label} class={isLimit ? "limit" : `line${place}`}>
                {label} <strong>{format(values.findLast((value) => value !== null) ?? 0)}</strong>
              </li>
            ))}
          </ul>
        </>
      )}
    </section>
  );
}
