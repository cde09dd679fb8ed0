import type { FieldProfile } from '../../protocol/levels';
import { add, decimalText, divide, isLess, multiply, squareRoot, subtract, whole, type Decimal } from './decimal';
import type { Scale } from './scales';

const BUCKETS = 10;
const TENTH: Decimal = { digits: 1n, scale: 1 };

/** How values lie on a scale. It takes their places in rising order, and keeps none. */
export class Spread {
  private readonly buckets: { from: Decimal; count: number }[] = [];
  private current = 0;
  private count = 0;
  private sum = whole(0);
  private squares = whole(0);

  constructor(
    private readonly scale: Scale,
    readonly low: Decimal,
    readonly high: Decimal,
  ) {
    const range = subtract(high, low);
    const width = scale.isWhole ? whole(range.digits / BigInt(BUCKETS) + 1n) : multiply(range, TENTH);
    const most = range.digits === 0n ? 1 : BUCKETS;
    for (let from = low; this.buckets.length < most && !isLess(high, from); from = add(from, width)) {
      this.buckets.push({ from, count: 0 });
    }
  }

  add(place: Decimal, count: number): void {
    let next = this.buckets[this.current + 1];
    while (next && !isLess(place, next.from)) next = this.buckets[++this.current + 1];
    const bucket = this.buckets[this.current];
    if (bucket) bucket.count += count;
    if (this.scale.kind === 'time') return;
    const total = count === 1 ? place : multiply(place, whole(count));
    this.count += count;
    this.sum = add(this.sum, total);
    this.squares = add(this.squares, multiply(total, place));
  }

  mean(): string {
    return decimalText(divide(this.sum, BigInt(this.count)));
  }

  /** Of a sample, as `stddev_samp` has it. */
  deviation(): string | null {
    const { sum, squares } = this;
    const count = BigInt(this.count);
    if (count < 2n) return null;
    const scatter = subtract(multiply(whole(count), squares), multiply(sum, sum));
    return decimalText(squareRoot(divide(scatter, count * (count - 1n))));
  }

  histogram(): FieldProfile['histogram'] {
    const { scale, buckets, high } = this;
    return buckets.map(({ from, count }, index) => {
      const next = buckets[index + 1]?.from;
      const to = next && scale.isWhole ? subtract(next, whole(1)) : (next ?? high);
      return { from: scale.textAt(from), to: scale.textAt(to), count };
    });
  }
}
