import { attribute, blocks, label, type Struct } from "./fields.ts";

export const constraint: Struct = {
  LTarget: attribute("attribute", "text"),
  RTarget: attribute("value", "text"),
  Operand: attribute("operator", "text"),
};

export const affinity: Struct = {
  LTarget: attribute("attribute", "text"),
  RTarget: attribute("value", "text"),
  Operand: attribute("operator", "text"),
  Weight: attribute("weight", "integer?"),
};

const spreadTarget: Struct = {
  Value: label,
  Percent: attribute("percent", "integer"),
};

export const spread: Struct = {
  Attribute: attribute("attribute", "text"),
  Weight: attribute("weight", "integer?"),
  SpreadTarget: blocks("target", spreadTarget),
};
