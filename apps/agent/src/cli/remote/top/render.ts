import stringWidth from "string-width";
import { paint, printable } from "../../shared/terminal.ts";
import { bytes, COLUMNS, type Column, memoryOf, NAME, type Row, sortTasks } from "./columns.ts";
import { SORT_KEYS, type SortKey } from "./sort-keys.ts";

export interface View {
  readonly columns: number;
  readonly rows: number;
  readonly sortKey: SortKey;
  readonly reversed: boolean;
  /** How many tasks are scrolled off the top. */
  readonly skipped: number;
  /** Why the table is out of date. */
  readonly problem?: string | undefined;
}

/** The summary, the headings and the keys. */
export const FRAME_ROWS = 3;
/** Wide enough for most numbers, so that columns do not shift as they change. */
const STEADY_CELLS = 5;
const NAME_CELLS = { least: 8, comfortable: 20 } as const;

type Layout = ReadonlyMap<Column, number>;

const areCgroups = (rows: readonly Row[]): boolean => rows[0]?.path !== undefined;
const columnsFor = (rows: readonly Row[]): Column[] =>
  COLUMNS.filter((column) => !(column.isForTasks && areCgroups(rows)));
const headingOf = (column: Column, rows: readonly Row[]): string =>
  column === NAME && areCgroups(rows) ? "CGROUP" : column.heading;

/** Every column but the bars, at any width. */
export function renderPlain(tasks: readonly Row[], sortKey: SortKey): string {
  const layout = measure(
    columnsFor(tasks).filter((column) => !column.isBar),
    tasks,
  );
  const lines = [
    line(layout, (column) => headingOf(column, tasks).replaceAll(" ", "_")),
    ...sortTasks(tasks, sortKey).map((task) => line(layout, (column) => column.text(task))),
  ];
  return lines.map((text) => `${text.trimEnd()}\n`).join("");
}

/** Exactly `view.rows` lines, none wider than `view.columns`. */
export function renderScreen(tasks: readonly Row[], view: View): string[] {
  const sorted = sortTasks(tasks, view.sortKey);
  const room = Math.max(0, view.rows - FRAME_ROWS);
  const shown = (view.reversed ? sorted.reverse() : sorted).slice(view.skipped, view.skipped + room);
  const layout = narrow(measure(columnsFor(tasks), shown), view);
  const body = shown.map((task) =>
    line(
      layout,
      (column) => column.text(task),
      (column, cell) => tint(cell, column.alarm?.(task) ?? 0),
    ),
  );
  if (tasks.length === 0) body.push(clip("No tasks are running.", view.columns));
  const headings = line(
    layout,
    (column) => headingOf(column, tasks),
    (column, cell) => paint(column.sortKey === view.sortKey ? "inverse" : "bold", cell),
  );
  const range = shown.length < tasks.length ? `, rows ${view.skipped + 1}-${view.skipped + shown.length}` : "";
  const summary = view.problem
    ? paint("red", clip(printable(view.problem), view.columns))
    : clip(`${summarize(tasks)}, by ${view.sortKey}${view.reversed ? " reversed" : ""}${range}`, view.columns);
  const padding = Array<string>(Math.max(0, room - body.length)).fill("");
  return [summary, headings, ...body, ...padding, paint("dim", keyHelp(view.columns))].slice(0, view.rows);
}

function summarize(tasks: readonly Row[]): string {
  // The first cgroup's figures include all the others'.
  const [counted, noun] = areCgroups(tasks) ? [tasks.slice(0, 1), "cgroup"] : [tasks, "task"];
  const cpu = counted.reduce((sum, task) => sum + (task.rates.cpuPercent ?? 0), 0);
  const memory = counted.reduce((sum, task) => sum + (memoryOf(task) ?? 0), 0);
  return `${tasks.length} ${noun}${tasks.length === 1 ? "" : "s"}, CPU ${cpu.toFixed(0)}%, memory ${bytes(memory)}`;
}

function keyHelp(cells: number): string {
  const long = `q quit  r reverse  sort: ${SORT_KEYS.map((key) => `(${key[0]})${key.slice(1)}`).join(" ")}`;
  return long.length <= cells
    ? long
    : clip(`q quit  r reverse  sort: ${SORT_KEYS.map((key) => key[0]).join(" ")}`, cells);
}

function measure(columns: readonly Column[], tasks: readonly Row[]): Layout {
  const widthOf = (column: Column): number =>
    tasks.reduce(
      (widest, task) => Math.max(widest, stringWidth(column.text(task))),
      Math.max(column.heading.length, STEADY_CELLS),
    );
  return new Map(columns.map((column) => [column, widthOf(column)]));
}

/** Drops columns, never the sorted one while another can go, and gives the name what is left. */
function narrow(full: Layout, view: View): Layout {
  const layout = new Map(full);
  const wanted = layout.get(NAME) ?? 0;
  const left = (): number =>
    [...layout].reduce((rest, [column, cells]) => (column === NAME ? rest : rest - cells - 1), view.columns);
  const rankOf = (column: Column): number => (column.sortKey === view.sortKey ? 0 : column.rank);
  for (const column of COLUMNS.filter((one) => one !== NAME).sort((one, other) => rankOf(other) - rankOf(one))) {
    if (left() >= Math.min(wanted, rankOf(column) > 3 ? NAME_CELLS.comfortable : NAME_CELLS.least)) break;
    layout.delete(column);
  }
  return layout.set(NAME, Math.min(wanted, left()));
}

function line(
  layout: Layout,
  textOf: (column: Column) => string,
  style: (column: Column, cell: string) => string = (_, cell) => cell,
): string {
  const cells = [...layout].map(([column, width]) => {
    const text = column === NAME ? clipName(textOf(column), width) : clip(textOf(column), width);
    const padding = " ".repeat(Math.max(0, width - stringWidth(text)));
    return style(column, column.alignLeft ? text + padding : padding + text);
  });
  return cells.join(" ");
}

/** Shortens the job before the task, which is what tells a job's rows apart. */
function clipName(name: string, cells: number): string {
  const slash = name.lastIndexOf("/");
  const job = clip(name.slice(0, slash), Math.max(Math.ceil(cells / 2), cells - stringWidth(name.slice(slash))));
  return clip(job + name.slice(slash), cells);
}

function clip(text: string, cells: number): string {
  if (stringWidth(text) <= cells) return text;
  let kept = "";
  for (const character of text) {
    if (stringWidth(kept + character) >= cells) break;
    kept += character;
  }
  return cells > 0 ? `${kept}~` : "";
}

function tint(cell: string, alarm: number): string {
  if (alarm >= 0.9) return paint("red", cell);
  return alarm >= 0.75 ? paint("yellow", cell) : cell;
}
