import { connect } from "node:net";
import type { Endpoint } from "../address.ts";
import { failure, type Outcome, type Probe } from "./probe.ts";

const CONNECTED: Outcome = { status: "success", output: "tcp ok" };

export function tcpProbe({ host, port }: Endpoint): Probe {
  return (finish) => {
    const socket = connect(port, host, () => finish(CONNECTED)).on("error", ({ message }) => finish(failure(message)));
    return () => void socket.destroy();
  };
}
