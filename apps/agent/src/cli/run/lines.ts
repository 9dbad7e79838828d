const NEWLINE = 0x0a;
const LONGEST_LINE_BYTES = 64 * 1024;

/** Cuts a stream's chunks into lines, so that the lines of different tasks never mix. */
export class LineSplitter {
  #rest: Buffer = Buffer.alloc(0);

  /** The lines that `chunk` completes, without their newlines. An overlong line comes in pieces. */
  push(chunk: Uint8Array): Buffer[] {
    let text = Buffer.concat([this.#rest, chunk]);
    const lines: Buffer[] = [];
    for (let end = text.indexOf(NEWLINE); end >= 0; end = text.indexOf(NEWLINE)) {
      lines.push(text.subarray(0, end));
      text = text.subarray(end + 1);
    }
    this.#rest = text;
    return text.length > LONGEST_LINE_BYTES ? [...lines, ...this.flush()] : lines;
  }

  /** The last line, if it has no newline. */
  flush(): Buffer[] {
    const rest = this.#rest;
    this.#rest = Buffer.alloc(0);
    return rest.length > 0 ? [rest] : [];
  }
}
