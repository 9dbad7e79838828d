import type { Rights } from "../../acl/policy.ts";
import { AccessError } from "../../model/access-error.ts";
import { messageOf } from "../../model/errors.ts";
import type { ServerConnection } from "./server-connection.ts";

export interface Caller {
  /** For the log: a token's accessor, never its secret. */
  readonly name: string;
  readonly rights: Rights;
}

/** Finds out who holds a token and what they may do, or rejects with status 403. */
export type Authorize = (token: string) => Promise<Caller>;

interface Token {
  readonly AccessorID: string;
  readonly Type: string;
  readonly Policies?: readonly string[] | null;
  readonly Roles?: readonly { readonly ID: string }[] | null;
}

interface Identity {
  readonly ACLToken?: Token | null;
  readonly Claims?: { readonly AllocationID?: string } | null;
}

type Table<Row> = Readonly<Record<string, Row | null>> | null | undefined;
type Ask = <Reply>(method: string, args?: object) => Promise<Reply>;

export const PERMISSION_DENIED = "Permission denied";

/**
 * Asks the server about every request. Nothing is cached, so a revoked token ends at once, and the node's own `acl`
 * setting plays no part, so that leaving it out opens no door.
 */
export function createAuthorizer(server: Pick<ServerConnection, "call">): Authorize {
  return async (AuthToken) => {
    const ask: Ask = (method, args) => server.call(method, { ...args, AuthToken, AllowStale: true });
    try {
      return await resolve(ask);
    } catch (error) {
      throw new AccessError(
        403,
        `${PERMISSION_DENIED}: the node cannot tell what this token may do: ${messageOf(error)}`,
      );
    }
  };
}

async function resolve(ask: Ask): Promise<Caller> {
  const { allRights, compilePolicies } = await import("../../acl/policy.ts");
  const { ACLToken: token, Claims: claims } = (await ask<{ Identity?: Identity | null }>("ACL.WhoAmI")).Identity ?? {};
  if (token?.AccessorID === "acls-disabled" || token?.Type === "management") {
    return { name: token.AccessorID, rights: allRights };
  }
  if (!token && !claims) throw new Error("it is neither an ACL token nor a workload identity");
  const Names = token && (await policyNames(ask, token));
  const { Policies } = await ask<{ Policies: Table<{ Rules: string }> }>(
    Names ? "ACL.GetPolicies" : "ACL.GetClaimPolicies",
    { Names },
  );
  return {
    name: token?.AccessorID ?? `the workload identity of ${claims?.AllocationID}`,
    rights: compilePolicies(rows(Policies).map(({ Rules }) => Rules)),
  };
}

async function policyNames(ask: Ask, token: Token): Promise<string[]> {
  const names = [...(token.Policies ?? [])];
  if (token.Roles?.length) {
    const ACLRoleIDs = token.Roles.map(({ ID }) => ID);
    type Role = { Policies: readonly { Name: string }[] | null };
    const { ACLRoles } = await ask<{ ACLRoles: Table<Role> }>("ACL.GetRolesByID", { ACLRoleIDs });
    names.push(...rows(ACLRoles).flatMap((role) => (role.Policies ?? []).map(({ Name }) => Name)));
  }
  return [...new Set(names)];
}

function rows<Row>(table: Table<Row>): Row[] {
  return Object.values(table ?? {}).filter((row) => row !== null);
}
