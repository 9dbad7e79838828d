import { boolean, integer, maxValue, nullish, number, object, picklist, pipe, record, string, unknown } from "valibot";
import type { MetaLayers } from "../../ports/node-meta.ts";
import type { NodeResult } from "../../ports/scheduler.ts";
import type { Call } from "../route.ts";
import { written } from "./job-writes.ts";
import { schedulerOf } from "./lookup.ts";
import { checkNode } from "./node.ts";

const Nanoseconds = pipe(number(), integer(), maxValue(9e18));
const Drain = object({
  DrainSpec: nullish(object({ Deadline: nullish(Nanoseconds, 0), IgnoreSystemJobs: nullish(boolean(), false) })),
  MarkEligible: nullish(boolean(), false),
  Meta: nullish(record(string(), string()), {}),
});
const Eligibility = object({ Eligibility: picklist(["eligible", "ineligible"]) });
const MetaChange = object({ NodeID: nullish(string()), Meta: nullish(record(string(), unknown()), {}) });

export async function drain(call: Call): Promise<object> {
  const scheduler = schedulerOf(call);
  checkNode(call, call.id);
  const { DrainSpec, MarkEligible: markEligible, Meta: meta } = await call.body(Drain);
  const spec = DrainSpec ? { ...DrainSpec, Deadline: Math.max(-1, DrainSpec.Deadline) } : undefined;
  return reply(call, await scheduler.setDrain({ spec, markEligible, meta }));
}

export async function setEligibility(call: Call): Promise<object> {
  const scheduler = schedulerOf(call);
  checkNode(call, call.id);
  return reply(call, await scheduler.setEligibility((await call.body(Eligibility)).Eligibility === "eligible"));
}

export async function evaluate(call: Call): Promise<object> {
  const scheduler = schedulerOf(call);
  checkNode(call, call.id);
  return reply(call, await scheduler.evaluateNode());
}

export function readMeta(call: Call): MetaLayers {
  checkNode(call, call.query.text("node_id", call.agent.node.ID));
  return call.agent.meta.read();
}

export async function applyMeta(call: Call): Promise<MetaLayers> {
  const { NodeID, Meta } = await call.body(MetaChange);
  checkNode(call, call.query.text("node_id", NodeID || call.agent.node.ID));
  return call.agent.meta.apply(Meta);
}

function reply(call: Call, result: NodeResult): object {
  const NodeModifyIndex = call.agent.state.standing?.().ModifyIndex;
  return written(call, { ...result, NodeModifyIndex, EvalCreateIndex: result.EvalIDs.length > 0 ? result.Index : 0 });
}
