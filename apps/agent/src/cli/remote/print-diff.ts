import type { JobDiff, ObjectDiff } from "../../wire/job-diff.ts";
import { paint, printable } from "../shared/terminal.ts";

const MARKS = { Added: ["+", "green"], Deleted: ["-", "red"], Edited: ["~", "yellow"], None: [" ", "dim"] } as const;

/** What a new group or task holds is left out: it is all in the file. Nomad's servers send `null` for an empty list. */
export function printDiff(job: JobDiff): void {
  line(0, job.Type, `job "${job.ID}"`);
  if (job.Type === "Edited") printMembers(1, job);
  for (const group of job.TaskGroups ?? []) {
    const updates = Object.entries(group.Updates ?? {}).map(([what, count]) => `${count} ${what}`);
    line(1, group.Type, `group "${group.Name}"${remarks(updates)}`);
    if (group.Type === "Edited") printMembers(2, group);
    for (const task of (group.Tasks ?? []).filter(isChanged)) {
      line(2, task.Type, `task "${task.Name}"${remarks(task.Annotations ?? [])}`);
      if (task.Type === "Edited") printMembers(3, task);
    }
  }
}

function printMembers(depth: number, { Fields, Objects }: ObjectDiff): void {
  for (const { Type, Name, Old, New } of (Fields ?? []).filter(isChanged)) {
    const values = { Added: [New], Deleted: [Old], Edited: [Old, New], None: [] }[Type];
    line(depth, Type, `${Name}: ${values.map((value) => JSON.stringify(value)).join(" => ")}`);
  }
  for (const block of (Objects ?? []).filter(isChanged)) {
    line(depth, block.Type, block.Name);
    printMembers(depth + 1, block);
  }
}

function line(depth: number, change: keyof typeof MARKS, text: string): void {
  const [mark, style] = MARKS[change];
  process.stdout.write(`${"  ".repeat(depth)}${paint(style, mark)} ${printable(text)}\n`);
}

function remarks(texts: readonly string[]): string {
  return texts.length > 0 ? ` (${texts.join(", ")})` : "";
}

function isChanged({ Type }: { readonly Type: string }): boolean {
  return Type !== "None";
}
