const PIECE_BYTES = 16_384;

export function frame(stream, bytes) {
  const header = Buffer.from([stream, 0, 0, 0, 0, 0, 0, 0]);
  header.writeUInt32BE(bytes.length, 4);
  return Buffer.concat([header, bytes]);
}

/** Docker 20.10's log: `local`, or for a terminal `json-file`. Many entries share a stamp, as a clock in ms has them. */
export class FakeLog {
  entries = [];
  #followers = new Set();
  #open = { 1: { bytes: Buffer.alloc(0) }, 2: { bytes: Buffer.alloc(0) } };
  #hasEnded = false;
  #isTerminal;

  constructor(isTerminal) {
    this.#isTerminal = isTerminal;
  }

  add(number, chunk) {
    const stream = this.#isTerminal ? 1 : number;
    const open = this.#open[stream];
    const arrived = this.#isTerminal ? Buffer.from(chunk.toString("latin1").replaceAll("\n", "\r\n"), "latin1") : chunk;
    open.bytes = Buffer.concat([open.bytes, arrived]);
    while (true) {
      const end = open.bytes.subarray(0, PIECE_BYTES).indexOf("\n") + 1;
      if (end === 0 && open.bytes.length < PIECE_BYTES) return;
      const losesNewline = open.atMs !== undefined && !this.#isTerminal;
      const atMs = open.atMs ?? Date.now();
      this.#log(stream, atMs, open.bytes.subarray(0, end ? end - Number(losesNewline) : PIECE_BYTES));
      Object.assign(open, { bytes: open.bytes.subarray(end || PIECE_BYTES), atMs: end ? undefined : atMs });
    }
  }

  end() {
    for (const [stream, { bytes, atMs = Date.now() }] of Object.entries(this.#open))
      if (bytes.length > 0) this.#log(Number(stream), atMs, bytes);
    this.#hasEnded = true;
    for (const reply of this.#followers) reply.end();
  }

  send(reply, sinceSeconds, follow) {
    reply.write(Buffer.concat(this.entries.filter(({ atMs }) => atMs >= sinceSeconds * 1000).map(({ sent }) => sent)));
    if (!follow || this.#hasEnded) return reply.end();
    this.#followers.add(reply.on("close", () => this.#followers.delete(reply)));
    return reply;
  }

  #log(stream, atMs, bytes) {
    const stamped = Buffer.concat([Buffer.from(`${new Date(atMs).toISOString().replace("Z", "000000Z")} `), bytes]);
    const sent = this.#isTerminal ? stamped : frame(stream, stamped);
    this.entries.push({ atMs, sent });
    for (const reply of this.#followers) reply.write(sent);
  }
}
