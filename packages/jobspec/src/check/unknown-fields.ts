import type { TaskGroup } from "../job.ts";
import { type Fields, isEmpty, isFields, type Struct } from "../schema/fields.ts";
import { taskGroup } from "../schema/job.ts";

/** The blocks that a node acts on. In the others, servers have fields of their own. */
const OF_THE_NODE = [
  "Tasks",
  "Resources",
  "Networks",
  "Templates",
  "RestartPolicy",
  "LogConfig",
  "EphemeralDisk",
  "Lifecycle",
];

/** What a newer server has set in a group, and this version has never heard of. Such as `Tasks.Resources.Gpus`. */
export function findUnknownFields(group: TaskGroup): string[] {
  return [...new Set(unknownIn(group as object as Fields, taskGroup))];
}

function unknownIn(fields: Fields, struct: Struct): string[] {
  return Object.entries(fields).flatMap(([name, value]) => {
    const field = Object.hasOwn(struct, name) ? struct[name] : undefined;
    if (!field) return isEmpty(value) ? [] : [name];
    if (!("struct" in field && OF_THE_NODE.includes(name))) return [];
    const inner = [value].flat().flatMap((block) => (isFields(block) ? unknownIn(block, field.struct) : []));
    return inner.map((path) => `${name}.${path}`);
  });
}
