import { once } from "node:events";
import { connect, createServer } from "node:net";
import { expect, test } from "vitest";
import { findInTable, findSocketOwner } from "./socket-owner.ts";

const caller = { address: "127.0.0.1", port: 0xc001 };
const agent = { address: "127.0.0.1", port: 4646 };
const row = (from, to, state, uid) =>
  `   0: ${from} ${to} ${state} 00000000:00000000 00:00000000 00000000 ${uid} 0 77 1`;

test("only the established socket with the whole address pair counts", () => {
  const lookalikes = [
    row("0200007F:C001", "0100007F:1226", "01", 0),
    row("0100007F:C001", "0200007F:1226", "01", 0),
    row("0100007F:C001", "0100007F:1227", "01", 0),
    row("0100007F:C001", "0100007F:1226", "06", 0),
    row("0100007F:1226", "0100007F:C001", "01", 0),
  ];
  expect(findInTable(lookalikes.join("\n"), caller, agent)).toBeUndefined();
  const table = [...lookalikes, row("0100007F:C001", "0100007F:1226", "01", 1000)].join("\n");
  expect(findInTable(table, caller, agent)).toEqual({ uid: 1000, inode: 77 });
});

test("IPv6 sockets are found, also with an IPv4 address in them", () => {
  const [mapped, six] = ["0000000000000000FFFF00000100007F", "00000000000000000000000001000000"];
  expect(findInTable(row(`${mapped}:C001`, `${mapped}:1226`, "01", 5), caller, agent)?.uid).toBe(5);
  const [from, to] = [caller, agent].map(({ port }) => ({ address: "::1", port }));
  expect(findInTable(row(`${six}:C001`, `${six}:1226`, "01", 6), from, to)?.uid).toBe(6);
});

test("a live connection has an owner, and a listener is not taken for one", async () => {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const to = server.address();
  const socket = connect(to.port, to.address);
  await once(socket, "connect");
  expect((await findSocketOwner(socket.address(), to))?.uid).toBe(process.geteuid());
  expect(await findSocketOwner(to, { address: "127.0.0.1", port: 1 })).toBeUndefined();
  socket.destroy();
  server.close();
});
