export type LogFields = Readonly<Record<string, unknown>>;

export type Log = Readonly<Record<"debug" | "info" | "warn" | "error", (message: string, fields?: LogFields) => void>>;
