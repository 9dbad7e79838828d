import type { Diff } from "../api/records.ts";

function fieldsOf(diff: Diff, path: readonly string[]): NonNullable<Diff["Fields"]> {
  const own = (diff.Fields ?? []).filter(({ Type }) => Type !== "None");
  const inner = [diff.Objects, diff.TaskGroups, diff.Tasks].flatMap((parts) => parts ?? []);
  return [
    ...own.map((field) => ({ ...field, Name: [...path, field.Name].join(" › ") })),
    ...inner.flatMap((part) => fieldsOf(part, [...path, part.Name])),
  ];
}

export function Changes({ diff }: { diff: Diff }) {
  const fields = fieldsOf(diff, []);
  if (fields.length === 0) return <p class="soft">Nothing differs.</p>;
  return (
    <ul class="changes">
      {fields.map(({ Type, Name, Old, New }) => (
        <li key={Name}>
          {Name}: {Type !== "Added" && <del>− {Old}</del>} {Type !== "Deleted" && <ins>+ {New}</ins>}
        </li>
      ))}
    </ul>
  );
}
