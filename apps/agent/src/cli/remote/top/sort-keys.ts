/** Each is chosen, in the live table, by its first letter. */
export const SORT_KEYS = ["cpu", "memory", "throttle", "pids", "io", "stall", "oom", "name"] as const;

export type SortKey = (typeof SORT_KEYS)[number];
