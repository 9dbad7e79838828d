import { nullish, object, string } from "valibot";
import { AccessError } from "../../model/access-error.ts";
import { sendIndex } from "../request.ts";
import type { Call } from "../route.ts";
import { CONTEXTS, type Findable, type Named } from "../search/contexts.ts";

const Search = object({ Prefix: nullish(string(), ""), Text: nullish(string(), ""), Context: nullish(string(), "") });

/** Nomad's defaults. */
const MOST = { byPrefix: 20, fuzzy: 100 } as const;
const SHORTEST_TEXT = 2;

export async function searchByPrefix(call: Call): Promise<object> {
  const { Prefix, Context } = await call.body(Search);
  const answer = new Answer(call);
  for (const [name, { all }] of contextsOf(Context))
    answer.add(name, idsStarting(call, await all(call), Prefix), MOST.byPrefix);
  return answer.body;
}

export async function searchFuzzily(call: Call): Promise<object> {
  const { Text, Context } = await call.body(Search);
  if (Text.length < SHORTEST_TEXT)
    throw new AccessError(400, `The Text of a fuzzy search must be at least ${SHORTEST_TEXT} characters`);
  const answer = new Answer(call);
  for (const [name, { all, names }] of contextsOf(Context)) {
    if (!names) {
      const matches = idsStarting(call, await all(call), Text).map((ID) => ({ ID }));
      answer.add(name, matches, MOST.byPrefix);
      continue;
    }
    answer.body.Truncations[name] = false;
    const matches = bestFirst(await names(call, isInNamespace(call)), Text.toLowerCase());
    for (const kind of new Set(matches.map(({ context }) => context))) {
      const ofKind = matches.filter(({ context }) => context === kind).map(({ ID, Scope }) => ({ ID, Scope }));
      answer.add(kind, ofKind, MOST.fuzzy);
    }
  }
  return answer.body;
}

class Answer {
  readonly body: { Matches: Record<string, unknown[]>; Truncations: Record<string, boolean>; Index: number };

  constructor(call: Call) {
    this.body = { Matches: {}, Truncations: {}, Index: call.agent.state.index() };
    sendIndex(call, this.body.Index);
  }

  add(context: string, matches: readonly unknown[], most: number): void {
    this.body.Matches[context] = matches.slice(0, most);
    this.body.Truncations[context] = matches.length > most;
  }
}

function contextsOf(asked: string): [string, (typeof CONTEXTS)[string]][] {
  const contexts = Object.entries(CONTEXTS).filter(([name]) => asked === "all" || asked === name);
  if (contexts.length > 0) return contexts;
  const known = Object.keys(CONTEXTS).join(", ");
  throw new AccessError(400, `cgwarden cannot search the Context ${JSON.stringify(asked)}. Use all, ${known}`);
}

function isInNamespace({ query }: Call): (item: Findable) => boolean {
  const asked = query.text("namespace", "default");
  return ({ Namespace = asked }) => asked === "*" || Namespace === asked;
}

function idsStarting(call: Call, all: readonly Findable[], prefix: string): string[] {
  const ids = all.filter(isInNamespace(call)).map(({ ID }) => ID);
  return ids.filter((id) => id.startsWith(prefix)).sort();
}

/** An earlier match is better, and then a shorter name. */
function bestFirst(names: readonly Named[], text: string): Named[] {
  return names
    .map((name) => ({ ...name, at: name.ID.toLowerCase().indexOf(text) }))
    .filter(({ at }) => at >= 0)
    .sort((a, b) => a.at - b.at || a.ID.length - b.ID.length || Number(a.ID > b.ID) - Number(a.ID < b.ID));
}
