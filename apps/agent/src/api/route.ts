import type { IncomingMessage, ServerResponse } from "node:http";
import type { GenericSchema } from "valibot";
import type { HostMeter } from "../access/host-stats.ts";
import type { Output } from "../access/stream.ts";
import type { UsageMeter } from "../access/usage-meter.ts";
import type { NodeContext } from "../ports/context.ts";
import type { Scheduling } from "../ports/control-plane.ts";
import type { SchedulerState, Topic } from "../ports/scheduler.ts";
import type { Audience } from "./guard/gate.ts";
import type { OneTimeTokens } from "./guard/one-time.ts";
import type { OomCounter } from "./metrics/oom-counter.ts";
import type { Query } from "./query.ts";

/** What the API serves. */
export interface ServedNode extends NodeContext, Omit<Scheduling, "close"> {
  /** Inside `dataDir` by default. Only the agent's user may enter it. */
  readonly stateDir: string;
}

/** The node's parts, and the few that only the API keeps. */
export interface ApiContext extends ServedNode {
  readonly usage: UsageMeter;
  readonly host: HostMeter;
  readonly ooms: OomCounter;
  readonly oneTimeTokens: OneTimeTokens;
  readonly mhzPerCore: number;
  readonly startedAtMs: number;
  readonly listening: { readonly address: string; readonly port: number };
}

export interface Call extends Request {
  readonly agent: ApiContext;
}

export interface Request {
  /** The path's `:id`. */
  readonly id: string;
  /** Its second parameter, if it has one. */
  readonly innerId: string;
  readonly query: Query;
  /** Aborted when the caller has gone. */
  readonly signal: AbortSignal;
  body<T>(schema: GenericSchema<unknown, T>): Promise<T>;
  /** The body as it is, if no longer than `limit`. */
  bytes(limit: number): Promise<Buffer>;
  setHeader(name: string, value: string): void;
  /** For a result that is not a plain success. */
  setStatus(status: number): void;
}

export interface Route {
  /** As in Nomad, POST is the same as PUT. */
  readonly method: "GET" | "PUT" | "DELETE";
  /** Under `/v1`, unless it starts with a slash. */
  readonly path: string;
  /** For a read of stored state, which carries an index and may block: what it follows. */
  readonly watches?: Topic | "anything" | "services" | ((call: Call) => Pick<SchedulerState, "index" | "changed">);
  /** Whether it reads the parameter `filter`. The others refuse it. */
  readonly filters?: boolean;
  readonly audience?: Audience;
  /** The result is sent as JSON, unless it is `Streamed`, `Direct` or `undefined`. */
  handle(call: Call): unknown;
}

/** A reply that is written piece by piece. Until its first write it may still fail with a status. */
export class Streamed {
  readonly contentType: string;
  readonly send: (output: Output) => Promise<void>;

  constructor(contentType: string, send: (output: Output) => Promise<void>) {
    this.contentType = contentType;
    this.send = send;
  }
}

/** A reply that writes its own headers, as the web page must: all others are sandboxed. */
export class Direct {
  readonly send: (request: IncomingMessage, response: ServerResponse) => void | Promise<void>;

  constructor(send: Direct["send"]) {
    this.send = send;
  }
}
