import { InvalidInputError, type Limits } from "@cgwarden/core";
import { namedLimits } from "@cgwarden/core/util";

const CAP = /^(cpu\.quota|memory\.(max|high|swap)Bytes|pids\.max|hugetlb\..*|misc\..*)$/;
/** The kernel rounds a parent's limit down to a page, and its quota to a microsecond. */
const SLACK: Readonly<Record<string, number>> = { memory: 2 ** 16 - 1, cpu: 0.0005 };

type Sections = Record<string, Record<string, unknown> | undefined>;

/**
 * Throws for a number in `limits` that `ceiling` would never let the group reach. The kernel takes most such limits
 * without a word. `also` names further limits to hold to it.
 */
export function checkCeiling(limits: Limits, ceiling: Limits, whose: string, also: readonly string[] = []): void {
  for (const path of namedLimits(ceiling)) {
    if (!CAP.test(path) && !also.includes(path)) continue;
    const [section = "", key = ""] = path.split(".");
    const [asked, most] = [limits, ceiling].map((it) => (it as Sections)[section]?.[key]);
    if (typeof asked === "number" && typeof most === "number" && asked > most + (SLACK[section] ?? 0))
      throw new InvalidInputError(path, asked, `it is more than the ${most} of ${whose}`);
  }
}
