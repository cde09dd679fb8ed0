/** Tells a row of totals from a row of data, by its label, its gaps and the sums of the rows above it. */
import { Failure } from '../../../../protocol/failure';
import type { ColumnProfile } from './columns';
import type { CsvOptions } from './options';
import type { CsvRecord, Place } from './scanner';
import { amountsOf, Tally } from './tally';

const WORDS =
  'totals?|totale?s?|totaux|totaal|totalt|sum|summe|summa|suma|somme|soma|gesamt(?:summe|ergebnis|betrag)?|insgesamt|' +
  'razem|celkem|toplam|összesen|yhteensä|i alt|итого?|всего|合計|合计|総計|总计|總計|합계';
const UNMISTAKABLE = 'sub[- ]?totals?|grand totals?|zwischensumme|sous-total|total général|小計|小计';
const PLAIN_LABEL = new RegExp(
  `^[*= ]*(?:${WORDS}|${UNMISTAKABLE})(?: (?:all|amount|sales|revenue|sum|general|geral|\\d.*|\\(.*\\)))?[*=:. ]*$`,
  'iu',
);
const WORD_IN_LABEL = new RegExp(`(?:^|[ *=])(?:${WORDS}|${UNMISTAKABLE})(?:$|[ *=:.])`, 'i');
const UNMISTAKABLE_LABEL = new RegExp(UNMISTAKABLE, 'i');
const DASHES = /^[-–— ]*$/;
/** With fewer rows, as in 10, 20, 30, a sum is easily met by chance. */
const CONVINCING_ROWS = 3;

type Verdict = 'total' | 'doubtful' | 'data';

/** How one row stands to the rows above it. */
interface Signs {
  rows: number;
  label?: string;
  /** The label stands in a column of numbers or dates. */
  misplaced: boolean;
  /** The columns that it leaves empty, though every row above fills them. */
  gaps: number[];
  /** How many of its cells are their column's sum, and how many of those sum up several values. */
  sums: number;
  strongSums: number;
  /** Its numbers that are no sum, mean or count, and whether they are too small for a sum that is out of date. */
  otherNumbers: number;
  tooSmall: boolean;
  /** Its texts that every row above has too. */
  sharedTexts: number;
  /** Values such as an id or a name, which a total would not have. */
  ownValues: number;
}

/** A quick test that any total before the last row passes. */
export function hasTotalLabel({ values }: CsvRecord): boolean {
  const first = values[0] || values.find(Boolean);
  return !!first && isTotalLabel(first);
}

export function isTotalLabel(value: string): boolean {
  return WORD_IN_LABEL.test(value);
}

/** A quick test that any total in the last row passes. `columns` are those of the `rows` above it. */
export function mayBeLastTotal({ values }: CsvRecord, columns: ColumnProfile[], rows: number): boolean {
  if (values.some((value) => value && WORD_IN_LABEL.test(value))) return true;
  const texts = values.filter((value) => value && !DASHES.test(value) && amountsOf(value).length === 0);
  const standsOut = ({ filled, all }: ColumnProfile, index: number): boolean => {
    const value = values[index] ?? '';
    return rows > 0 && filled === rows && (DASHES.test(value) || (all !== 0 && texts.includes(value)));
  };
  return texts.length <= 1 && columns.some(standsOut);
}

/** Takes a file's rows in their order. */
export class Totals {
  private readonly whole: Tally;
  /** The rows since the last subtotal, once there was one. */
  private group?: Tally;

  constructor(
    private readonly place: Place,
    private readonly columns: ColumnProfile[],
    private readonly options: CsvOptions,
  ) {
    this.whole = new Tally(columns.length);
  }

  addData(row: CsvRecord): void {
    this.whole.add(row.values);
    this.group?.add(row.values);
  }

  /** Fails where the row could be either. */
  isTotal(row: CsvRecord, isLast: boolean): boolean {
    const verdicts = [this.whole, this.group ?? []]
      .flat()
      .map((above) => (isLast ? judgeLast : judgeInner)(signsOf(row, above, this.columns)));
    if (verdicts.every((verdict) => verdict === 'data')) return false;
    if (!verdicts.includes('total') && this.options.totals !== 'skip') {
      throw new Failure(
        `${this.place.name}, ${this.place.unit} ${row.line} could be a total of the rows above it. ` +
          'Set the option "totals" to skip if it is, or to keep if it is data.',
      );
    }
    this.group = new Tally(this.columns.length);
    return true;
  }
}

function signsOf({ values }: CsvRecord, above: Tally, columns: ColumnProfile[]): Signs {
  const cells = columns.map((_, index) => values[index]?.trim() ?? '').map((it) => (DASHES.test(it) ? '' : it));
  const worded = cells.findIndex((cell) => WORD_IN_LABEL.test(cell));
  const labelAt = worded >= 0 ? worded : cells.findIndex((cell) => cell !== '' && amountsOf(cell).length === 0);
  const [label, labelled] = [cells[labelAt], columns[labelAt]];
  const signs: Signs = {
    rows: above.rows,
    label,
    misplaced: labelled !== undefined && labelled.all !== 0 && !labelled.empty,
    gaps: [],
    sums: 0,
    strongSums: 0,
    otherNumbers: 0,
    tooSmall: false,
    sharedTexts: 0,
    ownValues: 0,
  };
  for (const [index, column] of above.columns.entries()) {
    const cell = cells[index] ?? '';
    if (index === labelAt) continue;
    if (cell === '') {
      if (above.rows > 0 && column.filled === above.rows) signs.gaps.push(index);
    } else if (amountsOf(cell).length === 0) {
      signs[column.isAlways(cell) ? 'sharedTexts' : 'ownValues']++;
    } else if (index < labelAt && above.rows < CONVINCING_ROWS && !column.isAlways(cell)) {
      signs.ownValues++;
    } else if (column.sumsTo(cell, worded >= 0)) {
      signs.sums++;
      if (column.addends > 1) signs.strongSums++;
    } else if (column.isAlways(cell)) {
      continue;
    } else if (index < labelAt) {
      signs.ownValues++;
    } else if (!column.isSummedUpBy(cell)) {
      signs.otherNumbers++;
      signs.tooSmall ||= column.exceeds(cell);
    }
  }
  return signs;
}

function judgeLast(signs: Signs): Verdict {
  const { label, misplaced, gaps, sums, strongSums, otherNumbers, sharedTexts, ownValues, rows } = signs;
  if (label === undefined) return judgeUnlabelled(signs);
  const addsUp = sums > 0 && otherNumbers === 0;
  const convincing = strongSums > 0 && rows >= CONVINCING_ROWS;
  if (!WORD_IN_LABEL.test(label)) {
    return addsUp && convincing && ownValues === 0 && (misplaced || gaps.length > 0) ? 'doubtful' : 'data';
  }
  if (misplaced && sums > 0) return 'total';
  if (ownValues > 0) return convincing && gaps.length > 0 ? 'doubtful' : 'data';
  if (!PLAIN_LABEL.test(label)) return addsUp && (convincing || gaps.length > 0) ? 'doubtful' : 'data';
  if (misplaced && sharedTexts === 0) return 'total';
  if (addsUp && sharedTexts === 0) return 'total';
  if (strongSums > 0) return 'doubtful';
  const couldBeStale = otherNumbers > 0 && !signs.tooSmall;
  return couldBeStale && (gaps.length > 0 || UNMISTAKABLE_LABEL.test(label)) ? 'doubtful' : 'data';
}

function judgeUnlabelled({ gaps, sums, strongSums, otherNumbers, rows }: Signs): Verdict {
  if (gaps[0] === 0) {
    if (strongSums === 0) return sums > 1 && otherNumbers === 0 ? 'doubtful' : 'data';
    return otherNumbers === 0 ? 'total' : 'doubtful';
  }
  // The first column is filled, which may be the row's id.
  if (gaps.length === 0 || otherNumbers > 0 || strongSums === 0 || rows < CONVINCING_ROWS) return 'data';
  return strongSums > 1 ? 'total' : 'doubtful';
}

/** Data go on after it, so it takes more to be a total. */
function judgeInner({
  label = '',
  misplaced,
  gaps,
  sums,
  strongSums,
  otherNumbers,
  sharedTexts,
  ownValues,
}: Signs): Verdict {
  if (sums === 0 || otherNumbers > 0 || ownValues > 0) return 'data';
  if (misplaced || UNMISTAKABLE_LABEL.test(label)) return 'total';
  // A footer, or an average, may be all that follows.
  const isPlain = PLAIN_LABEL.test(label) && strongSums > 0 && sharedTexts === 0;
  return isPlain || gaps.length > 0 ? 'doubtful' : 'data';
}
