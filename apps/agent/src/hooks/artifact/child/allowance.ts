/** One of the limits of the client's `artifact` block, and how much of it is used. */
export class Allowance {
  readonly #most: number;
  readonly #problem: string;
  #used = 0;

  constructor(most: number, unit: string, setting: string) {
    this.#most = most || Infinity;
    this.#problem = `it has more than ${most} ${unit}, the ${setting} of the client's artifact block`;
  }

  require(amount: number): void {
    if (this.#used + amount > this.#most) throw new Error(this.#problem);
  }

  spend(amount: number): void {
    this.require(amount);
    this.#used += amount;
  }

  async *meter(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    for await (const chunk of chunks) {
      this.spend(chunk.length);
      yield chunk;
    }
  }
}
