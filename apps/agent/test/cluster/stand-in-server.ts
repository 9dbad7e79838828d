import { EventEmitter, once } from "node:events";
import { createServer } from "node:net";
import { accept } from "@cgwarden/nomad-rpc";
import { onTestFinished } from "vitest";

/** Just enough of a Nomad server for one node. Stand-ins that share a `state` are one cluster. */
export async function standInServer(state = newState()) {
  const sockets = new Set();
  const update = () => ({
    HeartbeatTTL: 100e6,
    Servers: state.advertised.map((RPCAdvertiseAddr) => ({ RPCAdvertiseAddr })),
  });
  const answers = {
    "Node.Register": update,
    "Node.UpdateStatus": update,
    async "Node.GetClientAllocs"({ MinQueryIndex }) {
      while (state.index <= MinQueryIndex) await once(state.changes, "change");
      const listed = [...state.allocations.values()].map(({ ID, AllocModifyIndex }) => [ID, AllocModifyIndex]);
      return { Index: state.index, Allocs: Object.fromEntries(listed) };
    },
    "Alloc.GetAllocs": ({ AllocIDs }) => ({ Allocs: AllocIDs.map((id) => state.allocations.get(id)) }),
    async "Alloc.GetAlloc"({ AllocID, MinQueryIndex = 0 }) {
      while (state.index <= MinQueryIndex) await once(state.changes, "change");
      return { Index: state.index, Alloc: state.elsewhere.get(AllocID) };
    },
    "Node.UpdateAlloc"({ Alloc }) {
      for (const report of Alloc) Object.assign(state.allocations.get(report.ID) ?? {}, report);
      return {};
    },
    "ServiceRegistration.Upsert"({ Services }) {
      for (const service of Services) state.services.set(service.ID, service);
      return {};
    },
    "ServiceRegistration.DeleteByID"({ ID }) {
      if (!state.services.delete(ID)) throw new Error("service registration not found");
      return {};
    },
    "ServiceRegistration.GetService": () => ({ Index: state.index, Services: [...state.services.values()] }),
    "ACL.WhoAmI": () => ({ Identity: { ACLToken: { AccessorID: "acls-disabled" } } }),
  };
  const logged = ([method, answer]) => [
    method,
    (args) => {
      state.calls.push({ method, ...args });
      return state.overrides[method]?.(args) ?? answer(args);
    },
  ];
  const handlers = { calls: Object.fromEntries(Object.entries(answers).map(logged)) };
  const listener = createServer(async (socket) => {
    sockets.add(socket.on("error", () => {}));
    server.connection = await accept(socket, { handlers }).catch(() => undefined);
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  const server = {
    state,
    sockets,
    address: `127.0.0.1:${listener.address().port}`,
    stop() {
      listener.close();
      for (const socket of sockets) socket.destroy();
    },
  };
  onTestFinished(server.stop);
  return server;
}

function newState() {
  const state = {
    index: 1,
    allocations: new Map(),
    /** The allocations of other nodes. */
    elsewhere: new Map(),
    services: new Map(),
    advertised: [],
    calls: [],
    overrides: {},
    changes: new EventEmitter().setMaxListeners(0),
    callsOf: (method) => state.calls.filter((call) => call.method === method),
    statusOf: (id) => state.allocations.get(id).ClientStatus,
    put(allocation) {
      const merged = { ClientStatus: "pending", ...state.allocations.get(allocation.ID), ...allocation };
      const AllocModifyIndex = ++state.index;
      if (allocation.Job) merged.Job = { ...allocation.Job, ModifyIndex: AllocModifyIndex };
      state.allocations.set(allocation.ID, { ...merged, AllocModifyIndex });
      state.changes.emit("change");
    },
    remove(id) {
      state.allocations.delete(id);
      state.index++;
      state.changes.emit("change");
    },
  };
  return state;
}
