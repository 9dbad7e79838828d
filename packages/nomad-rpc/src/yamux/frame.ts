import { ProtocolError } from "../errors.ts";

export const HEADER_BYTES = 12;
/** What either side may send on a stream before it is granted more. We never grant a larger window. */
export const WINDOW_BYTES: number = 256 * 1024;

export const Type = { data: 0, window: 1, ping: 2, goAway: 3 } as const;
export const Flag = { syn: 1, ack: 2, fin: 4, reset: 8 } as const;

/** version (1 byte, always 0) | type (1) | flags (2) | stream id (4) | length (4), big-endian */
export interface Header {
  readonly type: number;
  readonly flags: number;
  readonly streamId: number;
  /** The size of a data frame's body, a window's growth, a ping's number or a reason for going away. */
  readonly length: number;
}

export function encodeFrame({ type, flags, streamId, length }: Header, body?: Uint8Array): Buffer {
  const frame = Buffer.allocUnsafe(HEADER_BYTES + (body?.length ?? 0));
  frame.writeUInt16BE(type, 0);
  frame.writeUInt16BE(flags, 2);
  frame.writeUInt32BE(streamId, 4);
  frame.writeUInt32BE(length, 8);
  if (body) frame.set(body, HEADER_BYTES);
  return frame;
}

export function decodeHeader(bytes: Buffer): Header {
  const type = bytes.readUInt16BE(0);
  const length = bytes.readUInt32BE(8);
  if (type > Type.goAway) {
    throw new ProtocolError(`the peer does not speak yamux: a frame starts with 0x${bytes.toString("hex", 0, 4)}`);
  }
  if (type === Type.data && length > WINDOW_BYTES) {
    throw new ProtocolError(`a yamux frame of ${length} bytes is over the limit of ${WINDOW_BYTES}`);
  }
  return { type, flags: bytes.readUInt16BE(2), streamId: bytes.readUInt32BE(4), length };
}
