export type { Message } from "./channel.ts";
export { accept, type ConnectOptions, connect, type TlsOptions } from "./connect.ts";
export type { CallOptions, Connection, ConnectionOptions } from "./connection.ts";
export { ProtocolError, RemoteError } from "./errors.ts";
export type { Handlers } from "./serve.ts";
export type { StreamingCall } from "./streaming-call.ts";
