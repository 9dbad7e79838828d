import { expect, test } from "vitest";
import { createAuthorizer } from "./authorize.ts";

const rule = (name, body) => `namespace "${name}" { ${body} }`;
const [write, deny] = ['policy = "write"', 'policy = "deny"'];
const client = { ACLToken: { AccessorID: "id", Type: "client", Policies: ["p"] } };

test.each([
  ["no server answers", new Error("no answer"), ""],
  ["the token is a node's secret", { ClientID: "node" }, rule("a", write)],
  ["a policy does not parse", client, `${rule("a", write)} {`],
  ["a policy has a word from a later Nomad", client, rule("a", 'policy = "most"')],
  ["a namespace has no name", client, `namespace { ${deny} }`],
])("a request is refused when %s", async (_, Identity, Rules) => {
  const call = async () =>
    Identity instanceof Error ? Promise.reject(Identity) : { Identity, Policies: { p: { Rules } } };
  await expect(createAuthorizer({ call })("token")).rejects.toMatchObject({ status: 403 });
});

test("an empty token is asked about as it is, never replaced by the node's own", async () => {
  const tokens = [];
  const call = async (_, { AuthToken }) => tokens.push(AuthToken) && { Identity: client };
  const { rights } = await createAuthorizer({ call })("");
  expect(tokens).toEqual(["", ""]);
  expect(rights.onNode("read")).toBe(false);
});
