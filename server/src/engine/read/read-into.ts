/** The one door through which a source's rows come in, for every job. */
import { hides } from '../../catalog/model/masks';
import { readAhead } from '../../common/read-ahead';
import { readCopyText } from '../../db/common/copy-text';
import type { Hint } from '../../db/common/hints';
import type { CopyFormat, Value } from '../../db/common/session';
import type { KeySet, Reading, ReadRequest, RejectSink, Source, SourceClock } from '../../db/common/source';
import { maskedReader } from '../masks/masked-reader';
import { withoutValuesInErrors } from '../masks/source-errors';
import type { Progress } from '../runtime/run';
import type { Column } from '../target/columns';
import { storableIn } from '../target/encoding';
import type { Script } from '../target/script';
import { filterStagedFile } from './file-filter';
import { isFile, touchesHidden, type LoadPlan } from './plan';
import { withSpooledRows } from './spool';
import { copyRows, createStage, hasPositions, needsStage, STAGE, stagedRows } from './stage';
import { incomingColumns, rejectCastErrors } from './type-overrides';

const PROGRESS_EVERY_MS = 200;
const IGNORED: RejectSink = { key: [], add: () => undefined };

export interface Read {
  source: Pick<Source, 'read'>;
  /** In a transaction of the database that gets the rows. */
  script: Script;
  plan: LoadPlan;
  /** The plan's `incomingColumns`, where the caller has them already. */
  incoming?: Column[];
  /** Without it, rows that can't be delivered are only left out. */
  rejects?: RejectSink;
  progress?: Progress;
  /** The watermark value to start at, and the files to pass over. With neither, everything is read. */
  from?: string;
  /** A value that the source may stop at. */
  before?: string;
  cursor?: string;
  hints?: Hint[];
  /** Reads only the rows that have these keys. */
  keys?: KeySet;
  comparison?: RowComparison;
  /** Asks for the reading's `writes`. */
  tracksWrites?: boolean;
  /** Can bring other rows of the same snapshot in place of the first reading's. Answers with their number if it does. */
  readInstead?: (first: Reading, more: ReadMore) => Promise<number | undefined>;
  /** Can bring further rows of the same snapshot. Answers with the number that it added. */
  readMore?: (first: Reading, more: ReadMore) => Promise<number>;
}

/** Brings some of the object's rows, and answers with their number. */
export type ReadMore = (rows: Pick<ReadRequest, 'watermark' | 'keys' | 'writtenSince'>) => Promise<number>;

/** Keeps the rows that the target already has out of the stage, if the source can send them in its order. */
export interface RowComparison {
  order: string[];
  /** Answers with the number of rows read. */
  stageDifferences(reading: Reading): Promise<number>;
  /** All the rows that were read, as a bracketed query. */
  rowsRead(): string;
}

/** For a caller that writes the rows itself. */
export interface RowConsumer {
  format: CopyFormat;
  /** Answers with the number of rows that it kept. */
  consume(rows: Rows): Promise<number>;
}

export type Rows = Pick<Reading, 'format' | 'data' | 'rowsSoFar'>;

export interface RowsRead {
  /** The rows that were read and kept. */
  rows: number;
  /** The loaded columns, with the types that the catalog asks for. */
  incoming: Column[];
  /** Those rows in the target: a table or a bracketed query, to be given an alias. */
  relation: string;
  /** Their greatest watermark value as a constant, where that is known without a scan. */
  greatest?: string;
  clock?: SourceClock;
  cursor?: string;
  warnings: string[];
}

/**
 * Reads an object into a new stage, into a consumer, or, unless the plan `needsStage`, into a table that this transaction
 * made. What arrives has passed the filter and fits the incoming types; rows that do not fit go to the rejects.
 */
export async function readInto(read: Read, into: string | RowConsumer = STAGE): Promise<RowsRead> {
  const { script, plan, rejects = IGNORED } = read;
  const incoming = read.incoming ?? (await incomingColumns(script, plan));
  if (into !== STAGE && !needsStage(plan)) return transfer({ ...read, incoming }, into);

  await createStage(script, plan);
  const done = await transfer({ ...read, incoming }, STAGE);
  done.rows -= await rejectCastErrors(script, plan, incoming, rejects);
  if (isFile(plan)) done.rows -= await filterStagedFile(script, plan, incoming, read.from);
  if (typeof into === 'string') return done;

  const select = `select * from ${stagedRows(plan, incoming, incoming)} as staged`;
  done.rows = await withSpooledRows(
    (write) => script.session.copyOut(select, 'format text', write),
    (data, count) => into.consume({ format: 'text', data, rowsSoFar: () => count }),
  );
  await script.run(`drop table ${STAGE}`);
  return done;
}

/** A few rows as text, to show or to recognise. A file's condition is not applied, as that takes the stage. */
export function readPage(
  source: Pick<Source, 'read'>,
  plan: LoadPlan,
  page: NonNullable<ReadRequest['page']>,
): Promise<Value[][]> {
  const { object, columns, descendants, condition } = plan;
  const {
    metadata,
    options,
    source: { timezone },
  } = object;
  const fields = columns.map(({ field }) => field);
  return discreetReader(source, plan).read(
    { object: metadata, query: plan.query, fields, descendants, condition, timezone, options, page, format: 'text' },
    ({ data }) => readCopyText(data),
  );
}

async function transfer(read: Read & { incoming: Column[] }, into: string | RowConsumer): Promise<RowsRead> {
  const { script, plan, incoming, progress } = read;
  const source = readerFor(read);
  const isTable = typeof into === 'string';
  const request = { ...readRequest(read), ...(!isTable && { format: into.format }) };
  const write = (reading: Reading): Promise<number> =>
    isTable ? copyRows(script, plan, into, reading) : into.consume(reading);
  const shown = (reading: Reading, take: typeof write): Promise<number> => {
    // A consumer knows better how far it has come.
    if (!isTable) return take(reading);
    script.statements.push(`-- from the source:\n${reading.statement.replace(/( in \().{2000,}\)/s, '$1...)')}`);
    const timer = setInterval(() => progress?.('reading', reading.rowsSoFar()), PROGRESS_EVERY_MS);
    return take(reading).finally(() => clearInterval(timer));
  };
  const warnings: string[] = [];
  const more: ReadMore = (rows) =>
    source.read({ ...request, preferredOrder: undefined, tracksWrites: false, ...rows }, (reading) =>
      shown({ ...reading, data: readAhead(reading.data) }, write).finally(() => warnings.push(...reading.warnings)),
    );

  progress?.('reading', 0);
  return source.read(request, async (reading) => {
    const instead = await read.readInstead?.(reading, more);
    const isOrdered = instead === undefined && reading.ordered && reading.format === 'binary';
    const comparison = isOrdered ? read.comparison : undefined;
    const first = instead ?? (await shown(reading, comparison ? (it) => comparison.stageDifferences(it) : write));
    return {
      rows: first + ((await read.readMore?.(reading, more)) ?? 0),
      incoming,
      relation: comparison?.rowsRead() ?? (isTable ? into : STAGE),
      greatest: needsStage(plan) || instead !== undefined ? undefined : reading.greatest?.(),
      clock: reading.clock,
      cursor: reading.cursor?.(),
      warnings: [...reading.warnings, ...warnings],
    };
  });
}

/** Gives the source's rows masked, and only those that the target can store. */
export function readerFor({ source, script, plan }: Pick<Read, 'source' | 'script' | 'plan'>): Pick<Source, 'read'> {
  return storableIn(script.session, discreetReader(source, plan));
}

function discreetReader(source: Pick<Source, 'read'>, plan: LoadPlan): Pick<Source, 'read'> {
  return maskedReader(touchesHidden(plan) ? withoutValuesInErrors(source) : source, plan.maskers);
}

export function readRequest(read: Read & { incoming: Column[] }): ReadRequest {
  const {
    script,
    plan,
    incoming,
    rejects = IGNORED,
    from,
    before,
    cursor,
    hints,
    keys,
    comparison,
    tracksWrites,
  } = read;
  const { object, watermark } = plan;
  const request = {
    object: object.metadata,
    query: plan.query,
    fields: [...plan.columns.map((column) => column.field), ...plan.filterFields],
    descendants: plan.descendants,
    watermark: watermark && { field: watermark.column.field, from, before },
    tracksWrites,
    timezone: object.source.timezone,
    options: object.options,
    rejects,
    hints,
    keys,
    preferredOrder: comparison?.order,
    format: script.session.copyFormat,
    targetVersion: script.session.version,
  };
  const wanted = plan.columns.flatMap(({ field, override }, index) =>
    override === undefined ? [] : [[field.name, incoming[index]?.type ?? override] as const],
  );
  const wantedTypes = Object.fromEntries(wanted);
  if (!isFile(plan)) return { ...request, condition: plan.condition, wantedTypes };
  const withheld = object.fields
    .filter(({ enabled, mask }) => !enabled || hides(mask))
    .map(({ metadata }) => metadata.name);
  return {
    ...request,
    files: { cursor, positions: hasPositions(plan), wantedTypes, withheld },
  };
}
