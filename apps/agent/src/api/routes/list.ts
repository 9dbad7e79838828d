import type { Request } from "../route.ts";

/** What orders an item, and what `namespace` and `prefix` are compared with. */
export interface Listed {
  readonly ID: string;
  readonly Namespace?: string | undefined;
  readonly CreateIndex?: number | undefined;
}

export interface Listing<T> {
  /** As in Nomad, a search by prefix always goes by id, so that an exact match comes first. */
  readonly order?: "id" | "age";
  /** What `filter` sees: as in Nomad, the whole record, of which the list may show less. By default, the item. */
  readonly whole?: (item: T) => object;
}

/** The part of a list that the request asks for: `namespace`, `prefix`, `filter`, `reverse`, `per_page`, `next_token`. */
export function list<T extends Listed>(call: Request, all: readonly T[], listing: Listing<T> = {}): Promise<T[]> {
  return listBy(call, all, (item) => item, listing);
}

/** The same, for items that are known by another field, such as a name or a path. */
export async function listBy<T extends object>(
  call: Request,
  all: readonly T[],
  identify: (item: T) => Listed,
  { order = "age", whole = (item) => item }: Listing<T> = {},
): Promise<T[]> {
  const { query } = call;
  const namespace = query.text("namespace", "default");
  const prefix = query.text("prefix");
  const token = query.text("next_token");
  const perPage = query.count("per_page") || Number.POSITIVE_INFINITY;
  const direction = query.flag("reverse") ? -1 : 1;
  const compare = (one: string, other: string): number => (one === other ? 0 : one < other ? -direction : direction);
  // A token is a place in the order, so it stays good when its own item has gone.
  const keyOf = ({ ID, Namespace = "", CreateIndex = 0 }: Listed): string => {
    const first = order === "id" || prefix ? Namespace : `${CreateIndex}`.padStart(16, "0");
    return Buffer.from(`${first}\0${ID}`).toString("hex");
  };
  const isAsked = ({ ID, Namespace = namespace }: Listed): boolean =>
    ID.startsWith(prefix) && (namespace === "*" || Namespace === namespace);
  let rest = all
    .filter((item) => isAsked(identify(item)))
    .map((item) => ({ item, key: keyOf(identify(item)) }))
    .filter(({ key }) => !token || compare(key, token) >= 0)
    .sort((one, other) => compare(one.key, other.key));
  const filter = query.text("filter");
  if (filter) {
    const { sift } = await import("../filter/sift.ts");
    rest = await sift(rest, filter, { recordOf: ({ item }) => whole(item), most: perPage + 1, signal: call.signal });
  }
  const next = rest[perPage];
  if (next) call.setHeader("X-Nomad-NextToken", next.key);
  return rest.slice(0, perPage).map(({ item }) => item);
}
