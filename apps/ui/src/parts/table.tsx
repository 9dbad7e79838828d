import type { ComponentChildren } from "preact";
import { go, here, useParameter } from "../address.ts";
import { Empty } from "./layout.tsx";

const PAGE_ROWS = 50;

interface Props<Row> {
  /** Also names the parameter that holds the page's number. */
  name: string;
  rows: readonly Row[];
  /** A title that ends in `?` is of a column that a narrow screen goes without. */
  columns: Readonly<Record<string, (row: Row) => ComponentChildren>>;
  empty: ComponentChildren;
  keyOf?: (row: Row) => string;
}

export function Table<Row>({ name, rows, columns, empty, keyOf }: Props<Row>) {
  const pages = Math.ceil(rows.length / PAGE_ROWS);
  const page = Math.max(1, Math.min(pages, Number.parseInt(useParameter(name), 10) || 1));
  if (rows.length === 0) return <Empty>{empty}</Empty>;
  const first = (page - 1) * PAGE_ROWS;
  const shown = rows.slice(first, first + PAGE_ROWS);
  const classOf = (title: string) => (title.endsWith("?") ? "optional" : undefined);
  return (
    <>
      <table aria-label={name}>
        <thead>
          <tr>
            {Object.keys(columns).map((title) => (
              <th key={title} scope="col" class={classOf(title)}>
                {title.replace("?", "")}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {shown.map((row, place) => (
            <tr key={keyOf?.(row) ?? place}>
              {Object.entries(columns).map(([title, cell]) => (
                <td key={title} class={classOf(title)}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {pages > 1 && (
        <nav class="row pages" aria-label={`Pages of ${name}`}>
          <span class="soft">
            {first + 1} to {first + shown.length} of {rows.length.toLocaleString("en")}
          </span>
          {page > 1 && <a href={here({ [name]: `${page - 1}` })}>Previous</a>}
          {page < pages && <a href={here({ [name]: `${page + 1}` })}>Next</a>}
        </nav>
      )}
    </>
  );
}

/** A search box whose text is the parameter `q`. */
export function Search({ label }: { label: string }) {
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      value={useParameter("q")}
      onInput={({ currentTarget }) => go(here({ q: currentTarget.value }), "replaceState")}
    />
  );
}

export function useMatcher(): (...texts: (string | undefined)[]) => boolean {
  const wanted = useParameter("q").trim().toLowerCase();
  return (...texts) => texts.some((text) => text?.toLowerCase().includes(wanted));
}
