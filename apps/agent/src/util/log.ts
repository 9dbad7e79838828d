export type LogFields = Readonly<Record<string, unknown>>;

type Level = "debug" | "info" | "warn" | "error";

export interface Log extends Readonly<Record<Level, (message: string, fields?: LogFields) => void>> {
  /** Copies each line from now on, at a level and in a form of its own. Returns what ends that. */
  readonly tap?: (settings: LogSettings, write: (line: string) => void) => () => void;
}

export const LOG_LEVELS = ["trace", "debug", "info", "warn", "error", "off"] as const;

export type LogLevel = (typeof LOG_LEVELS)[number];

export interface LogSettings {
  readonly logLevel: LogLevel;
  readonly logJson: boolean;
}

export interface AgentLog extends Required<Log> {
  setLevel(level: LogLevel): void;
}

/** Writes the lines that Nomad's logger does, so that the same collectors parse them. */
export function createLog({ logLevel, logJson }: LogSettings, write: (line: string) => void): AgentLog {
  const own = { logLevel, logJson, write };
  const sinks = new Set([own]);
  function at(level: Level): Log[Level] {
    return (message, fields = {}) => {
      for (const sink of sinks) {
        if (LOG_LEVELS.indexOf(level) >= LOG_LEVELS.indexOf(sink.logLevel))
          sink.write(formatLine(level, message, fields, sink.logJson));
      }
    };
  }
  return {
    ...{ debug: at("debug"), info: at("info"), warn: at("warn"), error: at("error") },
    setLevel(level) {
      own.logLevel = level;
    },
    tap(settings, write) {
      const sink = { ...settings, write };
      sinks.add(sink);
      return () => void sinks.delete(sink);
    },
  };
}

function formatLine(level: Level, message: string, fields: LogFields, asJson: boolean): string {
  const time = new Date().toISOString();
  const pairs = Object.entries(fields)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => [name, value instanceof Error ? value.message : value] as const);
  const line = asJson
    ? JSON.stringify({ "@level": level, "@message": message, "@timestamp": time, ...Object.fromEntries(pairs) })
    : `${time} ${`[${level.toUpperCase()}]`.padEnd(7)} ${message}${pairs.length > 0 ? ":" : ""}${pairs.map(pair).join("")}`;
  return `${escapeControls(line)}\n`;
}

function pair([name, value]: readonly [string, unknown]): string {
  return ` ${name}=${typeof value === "string" && /^[^\s"=]+$/.test(value) ? value : JSON.stringify(value)}`;
}

/** A job's name must not be able to forge a line or steer a terminal. */
function escapeControls(line: string): string {
  return line.replace(/\p{Cc}/gu, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
