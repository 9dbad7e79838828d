import type { Request } from "../route.ts";

interface Listed {
  readonly ID: string;
  readonly Namespace?: string;
  readonly CreateIndex?: number;
}

/**
 * The part of a list that the request asks for, by `namespace`, `prefix`, `reverse`, `per_page` and `next_token`. As in
 * Nomad, a search by prefix goes by id, so that an exact match comes first.
 */
export function select<T extends Listed>(call: Request, all: readonly T[], order: "id" | "age" = "age"): T[] {
  const { query } = call;
  const [namespace, prefix, token] = [
    query.text("namespace", "default"),
    query.text("prefix"),
    query.text("next_token"),
  ];
  const direction = query.flag("reverse") ? -1 : 1;
  const compare = (one: string, other: string): number => (one === other ? 0 : one < other ? -direction : direction);
  // A token is a place in the order, so it stays good when its own item has gone.
  const keyOf = ({ ID, Namespace = "", CreateIndex = 0 }: T): string => {
    const first = order === "id" || prefix ? Namespace : `${CreateIndex}`.padStart(16, "0");
    return Buffer.from(`${first}\0${ID}`).toString("hex");
  };
  const rest = all
    .filter((item) => item.ID.startsWith(prefix) && (namespace === "*" || (item.Namespace ?? namespace) === namespace))
    .map((item) => ({ item, key: keyOf(item) }))
    .filter(({ key }) => !token || compare(key, token) >= 0)
    .sort((one, other) => compare(one.key, other.key));
  const perPage = query.count("per_page");
  const next = perPage ? rest[perPage] : undefined;
  if (next) call.setHeader("X-Nomad-NextToken", next.key);
  return rest.slice(0, perPage || undefined).map(({ item }) => item);
}
