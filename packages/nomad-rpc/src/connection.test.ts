import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { accept, connect, ProtocolError, RemoteError } from "./index.ts";

async function listen() {
  const listener = createServer().listen(0, "127.0.0.1");
  onTestFinished(() => void listener.close());
  await once(listener, "listening");
  return { listener, address: { host: "127.0.0.1", port: listener.address().port } };
}

async function pair(nodeOptions = {}, serverOptions = {}) {
  const { listener, address } = await listen();
  const accepted = once(listener, "connection").then(([socket]) => accept(socket, serverOptions));
  const node = await connect({ ...address, ...nodeOptions });
  onTestFinished(() => node.close());
  return { node, server: await accepted };
}

const calls = {
  Echo: (args) => args,
  Block: () => new Promise(() => {}),
  Refuse: () => Promise.reject(new Error("Permission denied")),
};

test("both sides call, and a blocked call holds up no other", async () => {
  const { node, server } = await pair({ handlers: { calls } }, { handlers: { calls } });
  const blocked = node.call("Block", {}).catch((error) => error);
  const args = { At: new Date(5), Wait: 60e9, Text: "é".repeat(400_000) };
  expect(await Promise.all([node.call("Echo", args), server.call("Echo", args)])).toEqual([args, args]);
  server.close();
  expect(await blocked).not.toBeInstanceOf(RemoteError);
});

test("a refusal, an unknown method and silence each fail only their own call", async () => {
  const { server } = await pair({ handlers: { calls } });
  await expect(server.call("Refuse", {})).rejects.toEqual(new RemoteError("Permission denied"));
  await expect(server.call("constructor", {})).rejects.toThrow("does not support constructor");
  await expect(server.stream("Agent.Monitor", {})).rejects.toThrow("does not support Agent.Monitor");
  await expect(server.call("Block", {}, { timeoutMs: 10 })).rejects.toThrow("no answer");
  expect(await server.call("Echo", { a: 1 })).toEqual({ a: 1 });
});

test("a call can be abandoned, and can keep a field as bytes", async () => {
  const Key = Buffer.from([0x30, 0x82, 0xff]);
  const { server } = await pair({ handlers: { calls: { ...calls, Key: () => ({ Key, Name: "a" }) } } });
  await expect(server.call("Block", {}, { signal: AbortSignal.timeout(10) })).rejects.toThrow("aborted");
  expect(await server.call("Key", {}, { byteFields: ["Key"] })).toEqual({ Key, Name: "a" });
});

test("a streaming call carries megabytes both ways, then the callee's error with its status", async () => {
  const Cat = async (_, call) => {
    for (let input = await call.receive(); input.Data; input = await call.receive())
      await call.send({ Payload: input.Data });
    throw new RemoteError("gone", 404);
  };
  const { server } = await pair({ handlers: { streams: { Cat } } });
  const call = await server.stream("Cat", {});
  const chunks = Array.from({ length: 8 }, () => randomBytes(500_000));
  const sending = Promise.all([...chunks.map((Data) => call.send({ Data })), call.send({})]);
  for (const chunk of chunks) expect(chunk.equals((await call.receive()).Payload)).toBe(true);
  await sending;
  await expect(call.receive()).rejects.toMatchObject({ message: "gone", status: 404 });
});

test("a handler learns that its caller has gone", async () => {
  let seeEnd = (_) => {};
  const ended = new Promise((resolve) => {
    seeEnd = resolve;
  });
  const Follow = async (_, call) => {
    const aborted = once(call.signal, "abort");
    await call.send({});
    seeEnd(await aborted);
  };
  const { server } = await pair({ handlers: { streams: { Follow } } });
  const call = await server.stream("Follow", {});
  await call.receive();
  await call.close();
  await expect(ended).resolves.toBeDefined();
});

test.each([
  ["oversized", { Text: "x".repeat(2000) }],
  ["malformed", [1, 2]],
])("a message that is %s ends the connection", async (_, args) => {
  const { node, server } = await pair({ handlers: { calls }, maxMessageBytes: 1000 });
  await expect(server.call("Echo", args)).rejects.toThrow();
  expect(await node.closed).toBeInstanceOf(ProtocolError);
});

test("TLS is announced with one byte, and a server that never shakes hands is given up", async () => {
  const { listener, address } = await listen();
  const first = once(listener, "connection").then(([socket]) => once(socket, "data"));
  const tls = { ca: "", serverName: "server.global.nomad" };
  await expect(connect({ ...address, tls, timeoutMs: 1000 })).rejects.toThrow("no connection");
  expect((await first)[0][0]).toBe(0x04);
});
