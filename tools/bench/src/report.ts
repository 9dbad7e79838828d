export interface Row {
  readonly measure: string;
  readonly unit: string;
  readonly ours: number;
  readonly peer: number;
  /** Less is better unless this is set, as for a throughput. */
  readonly moreIsBetter?: boolean;
  /** How many times better than the peer ours must be. "Within 1.5 times" is 1 / 1.5. */
  readonly target?: number;
}

function advantage({ ours, peer, moreIsBetter }: Row): number {
  if (ours === peer) return 1;
  return moreIsBetter ? ours / peer : peer / ours;
}

export function meetsTarget(row: Row): boolean {
  return row.target === undefined || advantage(row) >= row.target;
}

/** A Markdown table. */
export function formatRows(peerName: string, rows: readonly Row[]): string {
  const figure = (value: number): string => `${Number(value.toPrecision(3))}`;
  const head = ["Measure", "cgwarden", peerName, "Times better", "Target"];
  const body = rows.map((row) => [
    row.measure,
    `${figure(row.ours)} ${row.unit}`,
    `${figure(row.peer)} ${row.unit}`,
    figure(advantage(row)),
    row.target === undefined ? "" : `${figure(row.target)}: ${meetsTarget(row) ? "met" : "MISSED"}`,
  ]);
  const widths = head.map((title, column) => Math.max(title.length, ...body.map((row) => row[column]?.length ?? 0)));
  return [head, widths.map((width) => "-".repeat(width)), ...body]
    .map((cells) => `| ${cells.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(" | ")} |`)
    .join("\n");
}

/** Prints the table. A missed target makes the benchmark exit 1. */
export function report(peerName: string, rows: readonly Row[]): void {
  console.log(`${formatRows(peerName, rows)}\n`);
  if (!rows.every(meetsTarget)) process.exitCode = 1;
}
