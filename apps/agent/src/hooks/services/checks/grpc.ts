import type { IncomingHttpHeaders } from "node:http2";
import type { ServiceCheck } from "@cgwarden/jobspec/internal";
import { builtin } from "../../../util/builtin.ts";
import { type Endpoint, hostAndPort } from "../address.ts";
import { failure, type Outcome, type Probe } from "./probe.ts";

const STATUSES = ["UNKNOWN", "SERVING", "NOT_SERVING", "SERVICE_UNKNOWN"];
const FRAME_HEAD_BYTES = 5;
const LONGEST_REPLY = 1024;
/** Protocol buffers' tags for field 1: as text in the request, as a number in the reply. */
const [SERVICE_TAG, STATUS_TAG] = [0x0a, 0x08];

/** Calls `grpc.health.v1.Health/Check`. */
export function grpcProbe(check: ServiceCheck, endpoint: Endpoint): Probe {
  const address = hostAndPort(endpoint);
  const question = encodeRequest(check.GRPCService);
  const tls = {
    rejectUnauthorized: !check.TLSSkipVerify,
    ...(check.TLSServerName && { servername: check.TLSServerName }),
  };
  return (finish) => {
    const fail = ({ message }: Error): void => finish(failure(`${address}: ${message}`));
    const session = builtin("node:http2").connect(`${check.GRPCUseTLS ? "https" : "http"}://${address}`, tls);
    const call = session.on("error", fail).request({
      ...{ ":method": "POST", ":path": "/grpc.health.v1.Health/Check" },
      ...{ "content-type": "application/grpc", te: "trailers" },
    });
    const headers: IncomingHttpHeaders = {};
    let reply = Buffer.alloc(0);
    for (const event of ["response", "trailers"]) call.on(event, (more) => Object.assign(headers, more));
    call.on("data", (chunk: Buffer) => {
      reply = Buffer.concat([reply, chunk]);
      if (reply.length > LONGEST_REPLY) fail(new Error("its answer has no end"));
    });
    call.on("error", fail).on("close", () => finish(judge(address, headers, reply)));
    call.end(question);
    return () => void session.destroy();
  };
}

function encodeRequest(service: string): Buffer {
  const name = Buffer.from(service);
  const length: number[] = [];
  for (let rest = name.length; length.length === 0 || rest > 0; rest >>= 7)
    length.push(rest > 127 ? (rest & 127) | 128 : rest);
  const frame = Buffer.concat([Buffer.alloc(FRAME_HEAD_BYTES), Buffer.of(SERVICE_TAG, ...length), name]);
  frame.writeUInt32BE(frame.length - FRAME_HEAD_BYTES, 1);
  return frame;
}

function judge(address: string, headers: IncomingHttpHeaders, reply: Buffer): Outcome {
  const code = headers["grpc-status"];
  if (code === undefined) return failure(`${address} gave no gRPC answer`);
  if (code !== "0")
    return failure(`${address} answered with the gRPC status ${code} ${headers["grpc-message"] ?? ""}`.trim());
  const [tag, value = 0] = reply.subarray(FRAME_HEAD_BYTES);
  const status = STATUSES[tag === STATUS_TAG ? value : 0] ?? `in the state ${value}`;
  return status === "SERVING" ? { status: "success", output: "grpc ok" } : failure(`${address} is ${status}`);
}
