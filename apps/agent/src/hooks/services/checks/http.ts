import { connect } from "node:net";
import { Duplex } from "node:stream";
import type { ServiceCheck } from "@cgwarden/jobspec/internal";
import { type Endpoint, hostAndPort } from "../address.ts";
import { absolutePath } from "../consul-form.ts";
import { endlessNotice, HttpExchange, MOST_BYTES_READ } from "./http-exchange.ts";
import { bytesOf, type Visit, visitOf } from "./http-visit.ts";
import { failure, type Outcome, type Probe } from "./probe.ts";

const OK: Outcome = { status: "success", statusCode: 200, output: "http ok" };
const PASSING_LINE = /^HTTP\/1\.[01] (2\d\d)[ \r]$/;
const PASSING_LINE_BYTES = "HTTP/1.1 200 ".length;
/** Each read is dealt with before the next, so all sockets share it. */
const buffer = Buffer.allocUnsafeSlow(2 ** 16);

export function httpProbe(check: ServiceCheck, endpoint: Endpoint, likeConsul: boolean): Probe {
  const url = new URL(`${check.Protocol || "http"}://${hostAndPort(endpoint)}${absolutePath(check.Path)}`);
  const visit = visitOf(url, check, check.Method || "GET", check.Body || undefined, true);
  const exchangeFor = (finish: (outcome: Outcome) => void): HttpExchange =>
    new HttpExchange(check, visit, likeConsul, finish);
  if (url.protocol === "http:") return plainProbe(visit, exchangeFor);
  return (finish) => {
    const exchange = exchangeFor(finish);
    exchange.start();
    return () => exchange.end();
  };
}

/**
 * Nearly every answer is a 2xx, which its first line shows. Reading that from a bare socket takes half the CPU and
 * memory of Node's client, which is handed the bytes of any other answer.
 */
function plainProbe(visit: Visit, exchangeFor: (finish: (outcome: Outcome) => void) => HttpExchange): Probe {
  const { url, options } = visit;
  const question = bytesOf(visit);
  return (finish) => {
    let passed: Outcome | undefined;
    let handedOver: { readonly exchange: HttpExchange; readonly bytes: Duplex } | undefined;
    let seenBytes = 0;
    const endless = (): Outcome | undefined => passed && { ...passed, notice: endlessNotice(url) };
    const callback = (length: number): boolean => {
      if (seenBytes === 0) {
        const code = PASSING_LINE.exec(buffer.toString("latin1", 0, Math.min(length, PASSING_LINE_BYTES)))?.[1];
        if (code) passed = code === "200" ? OK : { ...OK, statusCode: Number(code) };
        else {
          // The request has been sent, so what the client writes is dropped.
          const bytes = new Duplex({ read() {}, write: (_chunk, _encoding, done) => done() });
          handedOver = { exchange: exchangeFor(finish), bytes };
          handedOver.exchange.start(bytes);
        }
      }
      seenBytes += length;
      handedOver?.bytes.push(Buffer.from(buffer.subarray(0, length)));
      if (passed && seenBytes > MOST_BYTES_READ) finish(endless() ?? passed);
      return true;
    };
    const conclude = (problem: string): void => {
      if (handedOver) handedOver.bytes.push(null);
      else finish(passed ?? failure(`${url}: ${problem}`));
    };
    const socket = connect({
      host: options.host,
      port: options.port,
      allowHalfOpen: true,
      onread: { buffer, callback },
    });
    socket
      .on("end", () => conclude("the connection closed with no answer"))
      .on("error", ({ message }) => conclude(message));
    socket.write(question);
    return () => {
      socket.destroy();
      return handedOver ? handedOver.exchange.end() : endless();
    };
  };
}
