import { Decimal } from './decimal';
import type { Scale } from './scales';
import { Spread } from './spread';

const TOP_VALUES = 10;

/** One of a column's distinct values. */
export interface Group {
  /** Its text, which may be cut short. */
  value: string;
  count: number;
  /** What places it on its scale: a length, or else its text in a form that is never cut. */
  measure: string;
}

/** A column's figures. It takes the groups in their values' order, and its memory does not grow with their number. */
export class Tally {
  values = 0;
  distinct = 0;
  /** The values that occur once. */
  singles = 0;
  min: string | null = null;
  max: string | null = null;
  /** The most frequent first, and the lowest among equals. */
  readonly top: Group[] = [];
  private readonly lengths = new Map<string, number>();
  private ordered: Spread | undefined;

  /** `last` are the column's last groups: a histogram has to know its end from the start. */
  constructor(
    private readonly scale: Scale | undefined,
    private readonly last: Group[],
  ) {}

  add(group: Group): void {
    const { value, count, measure } = group;
    this.values += count;
    this.distinct++;
    if (count === 1) this.singles++;
    this.min ??= value;
    this.max = value;
    if (count > (this.top[TOP_VALUES - 1]?.count ?? 0)) {
      this.top.splice(this.top.findLastIndex((other) => other.count >= count) + 1, 0, group);
      this.top.splice(TOP_VALUES);
    }
    if (this.scale?.kind === 'length') this.lengths.set(measure, (this.lengths.get(measure) ?? 0) + count);
    else if (this.scale) this.place(this.scale, group);
  }

  /** Undefined where no value has a place on a scale. */
  spread(): Spread | undefined {
    if (!this.scale || this.lengths.size === 0) return this.ordered;
    const lengths = [...this.lengths.keys()].map(Number).sort((a, b) => a - b);
    const spread = new Spread(this.scale, new Decimal(lengths[0] ?? 0), new Decimal(lengths.at(-1) ?? 0));
    for (const length of lengths) spread.add(new Decimal(length), this.lengths.get(String(length)) ?? 0);
    return spread;
  }

  private place(scale: Scale, { measure, count }: Group): void {
    const place = scale.placeOf(measure);
    if (!place) return;
    this.ordered ??= new Spread(
      scale,
      place,
      this.last.flatMap((it) => scale.placeOf(it.measure) ?? []).at(-1) ?? place,
    );
    this.ordered.add(place, count);
  }
}
