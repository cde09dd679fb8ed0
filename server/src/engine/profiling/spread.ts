import type { FieldProfile } from '../../protocol/levels';
import { Decimal, decimalText, SHOWN_DIGITS } from './decimal';
import type { Scale } from './scales';

const BUCKETS = 10;

/** For a quotient or a root, which would otherwise be worked out to the full precision of a sum. */
const Rounded = Decimal.clone({ precision: SHOWN_DIGITS + 1 });

/** How values lie on a scale. It takes their places in rising order, and keeps none. */
export class Spread {
  private readonly buckets: { from: Decimal; count: number }[] = [];
  private current = 0;
  private count = 0;
  private sum = new Decimal(0);
  private squares = new Decimal(0);

  constructor(
    private readonly scale: Scale,
    readonly low: Decimal,
    readonly high: Decimal,
  ) {
    const step = high.minus(low).times(1 / BUCKETS);
    const width = scale.isWhole ? step.floor().plus(1) : step;
    const most = step.isZero() ? 1 : BUCKETS;
    for (let from = low; this.buckets.length < most && from.lte(high); from = from.plus(width)) {
      this.buckets.push({ from, count: 0 });
    }
  }

  add(place: Decimal, count: number): void {
    let next = this.buckets[this.current + 1];
    while (next?.from.lte(place)) next = this.buckets[++this.current + 1];
    const bucket = this.buckets[this.current];
    if (bucket) bucket.count += count;
    if (this.scale.kind === 'time') return;
    const total = count === 1 ? place : place.times(count);
    this.count += count;
    this.sum = this.sum.plus(total);
    this.squares = this.squares.plus(total.times(place));
  }

  /** It keeps the sum's decimals, and at least two, so that the mean of large numbers still lies among them. */
  mean(): string {
    const { sum, count } = this;
    const decimals = Math.max(sum.decimalPlaces(), 2, SHOWN_DIGITS + String(count).length - sum.e);
    const unit = new Decimal(`1e-${decimals}`);
    return decimalText(sum.toNearest(unit.times(count)).divToInt(unit.times(count)).times(unit));
  }

  /** Of a sample, as `stddev_samp` has it. */
  deviation(): string | null {
    const { sum, squares, count } = this;
    if (count < 2) return null;
    const scatter = squares.times(count).minus(sum.times(sum));
    return decimalText(Rounded.div(scatter, new Decimal(count).times(count - 1)).sqrt());
  }

  histogram(): FieldProfile['histogram'] {
    const { scale, buckets, high } = this;
    return buckets.map(({ from, count }, index) => {
      const next = buckets[index + 1]?.from;
      const to = next && scale.isWhole ? next.minus(1) : (next ?? high);
      return { from: scale.textAt(from), to: scale.textAt(to), count };
    });
  }
}
