/** Goes through the rows under a header: which of them are no data, and what each column's values can be read as. */
import { emptyColumn, observe, type ColumnProfile } from './columns';
import type { CsvOptions, ProfileRequest } from './options';
import type { CsvRecord, Place } from './scanner';
import { hasTotalLabel, mayBeLastTotal, Totals } from './totals';
import { isUnitsRow, mayBeUnits } from './units';

export interface Survey {
  columns: ColumnProfile[];
  /** By line, the rows that are no data. */
  leftOut: Map<number, 'units' | 'totals'>;
  /** Absent where only the start was looked at. */
  rows?: number;
}

/** For a pass that observes some rows itself. */
export interface Surveying {
  columns: ColumnProfile[];
  /** Comes before each of them. It is neither the first row nor the last, and has no label of a total. */
  countInnerRow(): void;
}

/** Gives each row to `visit`, and pauses after every few. */
export type Pass = (visit: (row: CsvRecord) => void, surveying?: Surveying) => AsyncGenerator<void>;

/** What a pass leaves to be judged once the columns are known. These rows have had no say in them. */
interface Suspects {
  units?: CsvRecord;
  lastTotal?: CsvRecord;
  hasInnerTotals: boolean;
}

/** Takes rows while `goesOn`. `finish` then judges the suspects, for which it may need another pass. */
export async function surveyRows(
  { names, header }: { names: string[]; header?: CsvRecord },
  firstPass: Pass,
  goesOn: () => boolean,
  request: ProfileRequest,
): Promise<{ finish(place: Place, again: Pass): Promise<Survey> }> {
  const { options } = request;
  const declared = new Set(request.declared?.(names));
  const columns = names.map((name) => emptyColumn(name, declared.has(name)));
  const suspects: Suspects = { hasInnerTotals: false };
  const seeksTotals = options.totals !== 'keep';
  let [rows, observed] = [0, 0];
  /** Waits until the next row shows that it is not the last. */
  let latest: CsvRecord | undefined;
  const takeLatest = (): void => {
    if (latest && seeksTotals && hasTotalLabel(latest)) suspects.hasInnerTotals = true;
    else if (latest) {
      observe(columns, latest, options);
      observed++;
    }
    latest = undefined;
  };
  const visit = (row: CsvRecord): void => {
    rows++;
    if (row.broken !== undefined) return;
    takeLatest();
    if (rows === 1 && header && mayBeUnits(row, options)) suspects.units = row;
    else latest = row;
  };
  const countInnerRow = (): void => {
    takeLatest();
    rows++;
    observed++;
  };
  const pass = firstPass(visit, { columns, countInnerRow });
  let ended = false;
  while (!ended && goesOn()) ended = (await pass.next()).done === true;
  await pass.return(undefined);

  async function finish(place: Place, again: Pass): Promise<Survey> {
    const survey: Survey = { columns, leftOut: new Map() };
    if (latest && ended && seeksTotals && mayBeLastTotal(latest, columns, observed)) suspects.lastTotal = latest;
    else if (latest) observe(columns, latest, options);
    if (suspects.units && isUnitsRow(suspects.units, columns, options))
      survey.leftOut.set(suspects.units.line, 'units');
    else if (suspects.units) observe(columns, suspects.units, options);
    if (!ended) return survey;
    if (suspects.lastTotal || suspects.hasInnerTotals) await findTotals(place, again, survey, suspects, options);
    return { ...survey, rows: rows - survey.leftOut.size };
  }
  return { finish };
}

/** Adding up every column takes a pass of its own, which most files are spared. */
async function findTotals(
  place: Place,
  again: Pass,
  { columns, leftOut }: Survey,
  { lastTotal }: Suspects,
  options: CsvOptions,
): Promise<void> {
  const fresh = (): Totals => new Totals(place, structuredClone(columns), options);
  const totals = fresh();
  const isLeftOut = (among: Totals, row: CsvRecord, isLast: boolean): boolean => {
    if (among.isTotal(row, isLast)) leftOut.set(row.line, 'totals');
    else observe(columns, row, options);
    return leftOut.has(row.line);
  };
  let rows = 0;
  /** A total can stand above its rows too. */
  let first: { row: CsvRecord; below: Totals } | undefined;
  const pass = again((row) => {
    if (row.broken !== undefined || leftOut.has(row.line)) return;
    const isLast = row.line === lastTotal?.line;
    if (++rows === 1 && !isLast && hasTotalLabel(row)) first = { row, below: fresh() };
    else if ((isLast || hasTotalLabel(row)) && isLeftOut(totals, row, isLast)) return;
    else first?.below.addData(row);
    totals.addData(row);
  });
  while (!(await pass.next()).done);
  if (first) isLeftOut(first.below, first.row, false);
}
