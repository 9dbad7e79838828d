import { type Data, decodeSource, HclError, type Member, type Place, parseHcl1, parseJson } from "@cgwarden/hcl";
import { diagnose, isJson, quote, readLimited } from "@cgwarden/hcl/internal";
import { readProblem } from "../../config/read-problem.ts";
import { UserError } from "../../model/errors.ts";

interface Specification {
  Name: string;
  Description: string;
  Meta: Record<string, string>;
}

/** What `--json` prints besides, so that its output can be applied again. */
const BOOKKEEPING = ["createindex", "modifyindex", "hash"];

/** Reads a namespace's file, which is bare settings, or a node pool's, which is one `node_pool "name"` block. */
export function readNamedFile(kind: string, path: string): Specification {
  const source = decodeSource(read(kind, path), path);
  let members = membersOf(isJson(source) ? parseJson(source) : parseHcl1(source));
  const result: Specification = { Name: "", Description: "", Meta: {} };
  const [block, another] = members;
  if (kind === "node pool" && block?.key === "node_pool") {
    const [pool, second = another] = membersOf(block.value);
    if (!pool || second) throw problem("The file must hold one node_pool block, with a name.", second ?? block);
    [result.Name, members] = [pool.key, membersOf(pool.value)];
  }
  for (const member of members) {
    const { value } = member;
    const key = member.key.toLowerCase();
    if (BOOKKEEPING.includes(key) || (value.kind === "scalar" && !value.value)) continue;
    if (key === "name") result.Name = textOf(member);
    else if (key === "description") result.Description = textOf(member);
    else if (key === "meta") result.Meta = Object.fromEntries(membersOf(value).map((each) => [each.key, textOf(each)]));
    else
      throw problem(
        `${quote(member.key)} is not supported in a ${kind}, which has a name, a description and meta.`,
        member,
      );
  }
  if (!result.Name) throw new UserError(`${path} gives the ${kind} no name.`);
  return result;
}

function read(kind: string, path: string): Uint8Array {
  try {
    return readLimited(path);
  } catch (cause) {
    throw new UserError(`Cannot read the ${kind}'s file ${path}: ${readProblem(cause)}.`, { cause });
  }
}

function membersOf(data: Data): readonly Member[] {
  if (data.kind === "scalar") throw problem("A block is needed here.", data);
  return data.kind === "list" ? data.items.flatMap(membersOf) : data.members;
}

function textOf(member: Member): string {
  if (member.value.kind !== "scalar") throw problem(`${quote(member.key)} must be a string.`, member);
  return `${member.value.value ?? ""}`;
}

function problem(message: string, place: Place): HclError {
  return new HclError([diagnose(message, place)]);
}
