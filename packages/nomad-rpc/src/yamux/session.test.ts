import { randomBytes } from "node:crypto";
import { Duplex } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test } from "vitest";
import { ProtocolError } from "../errors.ts";
import { decodeHeader, encodeFrame, Flag, Type, WINDOW_BYTES } from "./frame.ts";
import { MAX_STREAMS, Session } from "./session.ts";

/** A session whose peer is the test. */
function scripted(keepAliveMs = 60_000) {
  const sent = [];
  const streams = [];
  const write = (frame, _, done) => done(void sent.push({ ...decodeHeader(frame), body: frame.subarray(12) }));
  const socket = new Duplex({ read() {}, write });
  const session = new Session(socket, { side: "client", keepAliveMs, onStream: (stream) => streams.push(stream) });
  const feed = async (...chunks) => {
    for (const chunk of chunks) socket.push(chunk);
    await nextTurn();
  };
  const dataSent = () => sent.reduce((sum, { body }) => sum + body.length, 0);
  return { session, sent, streams, feed, dataSent };
}

const open = (streamId) => encodeFrame({ type: Type.window, flags: Flag.syn, streamId, length: 0 });
const data = (streamId, body) => encodeFrame({ type: Type.data, flags: 0, streamId, length: body.length }, body);

test("a frame that arrives a byte at a time is not lost", async () => {
  const { streams, feed } = scripted();
  const body = randomBytes(300);
  await feed(...[...Buffer.concat([open(2), data(2, body)])].map((byte) => Buffer.of(byte)));
  expect(await streams[0].read()).toEqual(body);
});

test("a writer stops at the window, and goes on by as much as is granted", async () => {
  const { session, feed, dataSent } = scripted();
  const written = session.open().write(Buffer.alloc(WINDOW_BYTES + 100));
  await feed();
  expect(dataSent()).toBe(WINDOW_BYTES);
  await feed(encodeFrame({ type: Type.window, flags: 0, streamId: 1, length: 60 }));
  expect(dataSent()).toBe(WINDOW_BYTES + 60);
  const refused = expect(written).rejects.toThrow("the peer closed the stream");
  await feed(encodeFrame({ type: Type.window, flags: Flag.fin, streamId: 1, length: 0 }));
  await refused;
});

test("the peer is granted more only as the reader takes it", async () => {
  const { streams, sent, feed } = scripted();
  await feed(open(2), data(2, Buffer.alloc(WINDOW_BYTES)));
  expect(sent.map(({ length }) => length)).toEqual([0]);
  await streams[0].read();
  expect(sent.map(({ length }) => length)).toEqual([0, WINDOW_BYTES]);
});

test("a ping is answered with its number, and a peer that answers none is given up", async () => {
  const { session, sent, feed } = scripted(20);
  await feed(encodeFrame({ type: Type.ping, flags: Flag.syn, streamId: 0, length: 77 }));
  expect(sent).toContainEqual(expect.objectContaining({ type: Type.ping, flags: Flag.ack, length: 77 }));
  expect((await session.closed).message).toContain("silent");
});

test("streams past the limit are reset, and the session lives", async () => {
  const { streams, sent, feed } = scripted();
  await feed(...Array.from({ length: MAX_STREAMS + 1 }, (_, index) => open(2 + 2 * index)));
  expect(streams).toHaveLength(MAX_STREAMS);
  expect(sent.at(-1).flags).toBe(Flag.reset);
});

test.each([
  ["another protocol", [Buffer.from("HTTP/1.1 400 Bad Request\r\n")]],
  ["an oversized frame", [encodeFrame({ type: Type.data, flags: 0, streamId: 1, length: 2 ** 31 })]],
  ["an overrun window", [data(1, Buffer.alloc(WINDOW_BYTES)), data(1, Buffer.alloc(1))]],
  ["a stream opened twice", [open(2), open(2)]],
  ["a stream with one of our ids", [open(3)]],
])("%s ends the session and its streams", async (_, frames) => {
  const { session, feed } = scripted();
  const stream = session.open();
  await feed(...frames);
  expect(await session.closed).toBeInstanceOf(ProtocolError);
  await expect(stream.write(Buffer.of(1))).rejects.toThrow(ProtocolError);
});
