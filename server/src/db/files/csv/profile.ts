/** The first pass over a file: its dialect, the rows that are no data, and what each column's values can be read as. */
import { createHash } from 'node:crypto';
import { emptyColumn, observe, type ColumnProfile } from './columns';
import { encodingOf, textOf, Undecodable } from './encoding';
import { bytesOf, type CsvFile } from './files';
import { layoutOf, SAMPLE_CHARACTERS, type Layout } from './layout';
import type { CsvOptions, ProfileRequest } from './options';
import { QuotingEvidence } from './quoting';
import { visitRows } from './rows';
import type { CsvRecord } from './scanner';
import { hasTotalLabel, mayBeLastTotal, Totals } from './totals';
import { explainUndecodable } from './undecodable';
import { isUnitsRow, mayBeUnits } from './units';

export interface FileProfile {
  encoding: string;
  /** Absent for a file with nothing in it. */
  layout?: Layout;
  columns: ColumnProfile[];
  /** By line, the rows that are no data. */
  leftOut: Map<number, 'units' | 'totals'>;
  /** Absent where only the start was looked at. */
  rows?: number;
  /** Of the content, if it was asked for. */
  digest: string;
}

/** What a pass leaves to be judged once the columns are known. These rows have had no say in them. */
interface Suspects {
  units?: CsvRecord;
  lastTotal?: CsvRecord;
  hasInnerTotals: boolean;
}

export async function profileFile(file: CsvFile, request: ProfileRequest): Promise<FileProfile> {
  const encoding = await encodingOf(file.name, bytesOf(file, request.signal), request.options.encoding);
  try {
    return await profileText(file, encoding, request);
  } catch (error) {
    throw error instanceof Undecodable ? await explainUndecodable(file, encoding, request) : error;
  }
}

async function profileText(file: CsvFile, encoding: string, request: ProfileRequest): Promise<FileProfile> {
  const { options, whole, signal } = request;
  const text = (): AsyncIterable<string> => textOf(bytesOf(file, signal), encoding);
  const layout = await layoutOf(file.name, text, options, request.withheld);
  if (!layout) return { encoding, columns: [], leftOut: new Map(), rows: 0, digest: '' };

  const declared = request.declared(layout.names);
  const columns = layout.names.map((name) => emptyColumn(name, declared.has(name)));
  const hash = createHash('sha256');
  async function* hashed(): AsyncGenerator<Buffer> {
    for await (const chunk of bytesOf(file, signal)) {
      if (request.digested) hash.update(chunk);
      yield chunk;
    }
  }
  const quoting = new QuotingEvidence(layout, options);
  const suspects: Suspects = { hasInnerTotals: false };
  const seeksTotals = options.totals !== 'keep';
  let [rows, observed, characters] = [0, 0, 0];
  /** Waits until the next row shows that it is not the last. */
  let latest: CsvRecord | undefined;
  const pass = visitRows(file.name, textOf(hashed(), encoding), layout, options, (row) => {
    rows++;
    characters += row.raw.length;
    quoting.add(row);
    if (row.broken !== undefined) return;
    if (latest && seeksTotals && hasTotalLabel(latest)) suspects.hasInnerTotals = true;
    else if (latest) {
      observe(columns, latest, options);
      observed++;
    }
    if (rows === 1 && layout.header && mayBeUnits(row, options)) suspects.units = row;
    else latest = row;
  });
  let ended = false;
  while (!ended && (whole || characters < SAMPLE_CHARACTERS)) ended = (await pass.next()).done === true;
  await pass.return(undefined);
  if (quoting.quotesAreText(file.name)) {
    return profileText(file, encoding, { ...request, options: { ...options, quote: null } });
  }

  const profile: FileProfile = { encoding, layout, columns, leftOut: new Map(), digest: '' };
  if (latest && ended && seeksTotals && mayBeLastTotal(latest, columns, observed)) suspects.lastTotal = latest;
  else if (latest) observe(columns, latest, options);
  if (suspects.units && isUnitsRow(suspects.units, columns, options)) profile.leftOut.set(suspects.units.line, 'units');
  else if (suspects.units) observe(columns, suspects.units, options);
  if (!ended) return profile;

  if (suspects.lastTotal || suspects.hasInnerTotals) await findTotals(file, text(), layout, profile, suspects, options);
  return { ...profile, rows: rows - profile.leftOut.size, digest: hash.digest('base64') };
}

/** Adding up every column takes a pass of its own, which most files are spared. */
async function findTotals(
  file: CsvFile,
  text: AsyncIterable<string>,
  layout: Layout,
  { columns, leftOut }: FileProfile,
  { lastTotal }: Suspects,
  options: CsvOptions,
): Promise<void> {
  const fresh = (): Totals => new Totals(file.name, structuredClone(columns), options);
  const totals = fresh();
  const isLeftOut = (among: Totals, row: CsvRecord, isLast: boolean): boolean => {
    if (among.isTotal(row, isLast)) leftOut.set(row.line, 'totals');
    else observe(columns, row, options);
    return leftOut.has(row.line);
  };
  let rows = 0;
  /** A total can stand above its rows too. */
  let first: { row: CsvRecord; below: Totals } | undefined;
  const pass = visitRows(file.name, text, layout, options, (row) => {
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
