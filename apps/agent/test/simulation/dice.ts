import { createHash } from "node:crypto";

/** All the chance in a history, so that its seed replays it. */
export class Dice {
  readonly #seed: number;
  #block = Buffer.alloc(0);
  #draws = 0;

  constructor(seed: number) {
    this.#seed = seed;
  }

  readonly fraction = (): number => {
    const offset = (this.#draws++ % 16) * 4;
    if (offset === 0) this.#block = createHash("sha512").update(`${this.#seed} ${this.#draws}`).digest();
    return this.#block.readUInt32LE(offset) / 2 ** 32;
  };

  readonly uuid = (): string => "8-4-4-4-48".replace(/\d/g, (width) => this.#hex(Number(width)));

  roll(sides: number): number {
    return Math.floor(this.fraction() * sides);
  }

  oneIn(odds: number): boolean {
    return this.roll(odds) === 0;
  }

  /** `undefined` from an empty list. */
  of<const T>(choices: readonly T[]): T {
    return choices[this.roll(choices.length)] as T;
  }

  #hex(width: number): string {
    return this.roll(16 ** width)
      .toString(16)
      .padStart(width, "0");
  }
}
