import { createHash } from 'node:crypto';

/** A sequence of numbers that its labels alone decide. */
export class Random {
  private readonly seed: string;
  private drawn = 0;

  constructor(...labels: (string | number)[]) {
    this.seed = labels.join('/');
  }

  /** From 0 up to, but without, 1. */
  fraction(): number {
    return createHash('sha256').update(`${this.seed}#${this.drawn++}`).digest().readUInt32BE() / 2 ** 32;
  }

  below(limit: number): number {
    return Math.floor(this.fraction() * limit);
  }

  chance(probability: number): boolean {
    return this.fraction() < probability;
  }

  pick<T>(choices: readonly T[]): T {
    const choice = choices[this.below(choices.length)];
    if (choice === undefined) throw new Error('There is nothing to pick from.');
    return choice;
  }
}
