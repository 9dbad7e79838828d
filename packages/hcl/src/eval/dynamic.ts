import { quote, suggest } from "../diagnostics.ts";
import type { Block, Body, Expression } from "../syntax/tree.ts";
import { Failure, reporting } from "../values/failure.ts";
import { asItems, asString } from "../values/types.ts";
import { mapping } from "../values/value.ts";
import { pairsOf } from "./access.ts";
import { valueAs } from "./evaluate.ts";
import type { Scope } from "./scope.ts";

/** A block and the scope that its expressions are evaluated in. */
export interface ScopedBlock extends Block {
  readonly scope: Scope;
}

const SETTINGS = ["for_each", "iterator", "labels"];

// Whoever reads a block builds something from it, so a block costs more than a value.
const STEPS_PER_BLOCK = 10;

/** A body's blocks in order, with each `dynamic` block replaced by those that it makes, unless that is off. */
export function expandBlocks(body: Body, scope: Scope, { dynamic = true } = {}): ScopedBlock[] {
  return body.blocks.flatMap((block) =>
    reporting(block, () => {
      scope.spend(STEPS_PER_BLOCK);
      return dynamic && block.type === "dynamic" ? expand(block, scope) : { ...block, scope };
    }),
  );
}

function expand({ source, start, labels, body }: Block, scope: Scope): ScopedBlock[] {
  const [type] = labels;
  if (type === undefined || labels.length > 1) throw new Failure("A dynamic block takes one label: the type to make.");
  const stray = body.attributes.find(({ name }) => !SETTINGS.includes(name));
  if (stray) throw new Failure(`A dynamic block has no ${quote(stray.name)}.${suggest(stray.name, SETTINGS)}`, stray);
  const [content, extra] = body.blocks;
  if (content?.type !== "content" || extra) throw new Failure('A dynamic block holds exactly one "content" block.');
  const [collection, iterator, labelList] = SETTINGS.map((name) => body.attributes.find((it) => it.name === name));
  if (!collection) throw new Failure('A dynamic block needs "for_each".');
  const name = iterator ? iteratorName(iterator.expression) : type;
  const pairs = valueAs(collection.expression, scope, pairsOf);
  scope.spendBlocks(pairs.length);
  return pairs.map(([key, value]) => {
    const inner = scope.with(name, mapping("object", Object.entries({ key, value })));
    const made = labelList ? valueAs(labelList.expression, inner, (list) => asItems(list).map(asString)) : [];
    scope.spend(made.reduce((sum, label) => sum + 1 + label.length / 16, STEPS_PER_BLOCK));
    return { source, start, type, labels: made, body: content.body, scope: inner };
  });
}

function iteratorName(node: Expression): string {
  if (node.kind === "reference" && node.keys.length === 0) return node.name;
  throw new Failure("An iterator is a bare name, with no quotes.", node);
}
