export type LogFields = Readonly<Record<string, unknown>>;

type Level = "debug" | "info" | "warn" | "error";

export type Log = Readonly<Record<Level, (message: string, fields?: LogFields) => void>>;

export const LOG_LEVELS = ["trace", "debug", "info", "warn", "error", "off"] as const;

export type LogLevel = (typeof LOG_LEVELS)[number];

/** Writes the lines that Nomad's logger does, so that the same collectors parse them. */
export function createLog(
  { logLevel, logJson }: { readonly logLevel: LogLevel; readonly logJson: boolean },
  write: (line: string) => void,
): Log {
  function at(level: Level): Log[Level] {
    if (LOG_LEVELS.indexOf(level) < LOG_LEVELS.indexOf(logLevel)) return () => {};
    return (message, fields = {}) => {
      const time = new Date().toISOString();
      const pairs = Object.entries(fields)
        .filter(([, value]) => value !== undefined)
        .map(([name, value]) => [name, value instanceof Error ? value.message : value] as const);
      const line = logJson
        ? JSON.stringify({ "@level": level, "@message": message, "@timestamp": time, ...Object.fromEntries(pairs) })
        : `${time} ${`[${level.toUpperCase()}]`.padEnd(7)} ${message}${pairs.length > 0 ? ":" : ""}${pairs.map(pair).join("")}`;
      write(`${escapeControls(line)}\n`);
    };
  }
  return { debug: at("debug"), info: at("info"), warn: at("warn"), error: at("error") };
}

function pair([name, value]: readonly [string, unknown]): string {
  return ` ${name}=${typeof value === "string" && /^[^\s"=]+$/.test(value) ? value : JSON.stringify(value)}`;
}

/** A job's name must not be able to forge a line or steer a terminal. */
function escapeControls(line: string): string {
  return line.replace(/\p{Cc}/gu, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
