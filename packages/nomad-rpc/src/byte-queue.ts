/** Bytes that arrive in pieces and are taken from the front, in time linear in their number. */
export class ByteQueue {
  #store = Buffer.alloc(0);
  #start = 0;
  #end = 0;

  /** Valid until the next `push`. */
  get bytes(): Buffer {
    return this.#store.subarray(this.#start, this.#end);
  }

  push(chunk: Buffer): void {
    // Taken bytes are never overwritten, so what `take` returned stays valid.
    if (this.#end + chunk.length > this.#store.length) {
      const held = this.bytes;
      this.#store = Buffer.allocUnsafe(held.length * 2 + chunk.length);
      this.#start = 0;
      this.#end = held.copy(this.#store);
    }
    this.#end += chunk.copy(this.#store, this.#end);
  }

  take(count: number): Buffer {
    const taken = this.bytes.subarray(0, count);
    this.#start += taken.length;
    return taken;
  }
}
