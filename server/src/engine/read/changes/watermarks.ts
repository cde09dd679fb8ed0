import type { Lookback, WatermarkKind } from '../../../catalog/model/model';
import { DatabaseFailure } from '../../../db/common/database-failure';
import type { Session, Value } from '../../../db/common/session';
import type { SourceClock } from '../../../db/common/source';
import { Failure } from '../../../protocol/failure';
import { quoteText } from '../../../sql/quote';
import type { Marks } from '../../state/tables';
import { columnOf } from '../../target/columns';
import type { Script } from '../../target/script';
import { typeParts } from '../../target/types';
import type { LoadPlan } from '../plan';
import type { RowsRead } from '../read-into';

// All arithmetic on watermarks is done by the target, so that no value passes through a number or a Date.

const SQL_TYPES: Record<WatermarkKind, string> = {
  timestamptz: 'timestamptz',
  timestamp: 'timestamp',
  date: 'date',
  integer: 'numeric',
};
/** Many applications make a stamp themselves, just before they begin to write. */
const EARLY_STAMP = `interval '5 seconds'`;
/** How long a source's only writer is taken to keep a transaction open, at most. */
const LONGEST_UNSEEN = `interval '24 hours'`;
const SECONDS_A_DAY = 86_400;
const INTEGER_BITS: Record<string, bigint> = { smallint: 16n, integer: 32n, bigint: 64n };

/** A value that a user typed, as the text that the state holds. A time with no zone is taken to be in `timezone`. */
export async function parseWatermark(
  session: Session,
  text: string,
  kind: WatermarkKind,
  timezone = 'UTC',
): Promise<string> {
  const example = kind === 'integer' ? '1000' : kind === 'date' ? '2024-01-31' : '2024-01-31 12:00:00';
  const refusal = new Failure(`"${text}" is not a valid ${kind} watermark. Give one such as "${example}".`);
  // PostgreSQL would take 01/02/2024 as well, by guessing the month.
  if (!(kind === 'integer' ? /^[+-]?\d+$/ : /^\d{4}-\d\d?-\d\d?\b|^\d{4}-\d\d-\d\dT/).test(text.trim())) throw refusal;
  const setZone = (zone: string): Promise<unknown> => session.query(`select set_config('TimeZone', $1, true)`, [zone]);
  await setZone(timezone);
  try {
    const { rows } = await session.query<{ value: string }>(`select $1::${SQL_TYPES[kind]} as value`, [text]);
    await setZone('UTC');
    return rows[0]?.value ?? text;
  } catch (error) {
    throw error instanceof DatabaseFailure && error.code?.startsWith('22') ? refusal : error;
  }
}

export async function isBefore(session: Session, a: string, b: string, kind: WatermarkKind): Promise<boolean> {
  const { rows } = await session.query(`select $1::${SQL_TYPES[kind]} < $2::${SQL_TYPES[kind]} as before`, [a, b]);
  return rows[0]?.before === 't';
}

/** The value that an incremental read starts at: the saved watermark, less the lookback. */
export async function startOfRead(script: Script, plan: LoadPlan, saved: string): Promise<string | undefined> {
  if (!plan.watermark) return undefined;
  const { kind, column } = plan.watermark;
  const { lookback } = plan.object;
  if (kind === 'integer') {
    const start = BigInt(saved) - BigInt(lookback && 'count' in lookback ? lookback.count : 0);
    return start < 0n && !fitsInteger(start, column.field.targetType) ? undefined : start.toString();
  }
  const value = `${quoteText(saved)}::${SQL_TYPES[kind]}`;
  const seconds = secondsOf(lookback);
  const start =
    kind === 'date'
      ? `${value} - ${Math.ceil(seconds / SECONDS_A_DAY)}`
      : earlier(value, `interval '${seconds} seconds'`, kind, plan.timezone);
  const shown = kind === 'timestamp' ? beforeRepeatedHour('start', plan.timezone) : 'start';
  return (await script.ask(`select ${shown} as start from (select ${start} as start) as held`))?.start ?? undefined;
}

export interface NextWatermark {
  marks: Marks;
  /** Why the saved watermark belongs to a source that has started again since. */
  restart?: string;
  warnings: string[];
}

/**
 * The watermark after reading some rows: their newest value that is not in the future, held back for the source's
 * open transactions, whose rows will carry older stamps. Only those take it back from `saved`, and never past `floor`.
 */
export async function nextWatermark(
  script: Script,
  plan: LoadPlan,
  { relation, greatest, clock }: Pick<RowsRead, 'relation' | 'greatest' | 'clock'>,
  saved: Marks & { floor: string | null },
): Promise<NextWatermark> {
  if (!plan.watermark) return { marks: { watermark: null, newest: null }, warnings: [] };
  const { kind, column } = plan.watermark;
  const type = SQL_TYPES[kind];
  const value = columnOf(undefined, column);
  const timed = kind !== 'integer' && clock !== undefined;
  const now = timed ? inFieldTerms(quoteText(clock.now), kind, plan.timezone) : undefined;
  // A stamp that its type rounded up lies a moment ahead, which is no cause for a warning.
  const isAhead = (stamp: string): string => (now ? `${stamp} > ${now} + interval '1 second'` : 'false');
  // PostgreSQL sorts a numeric's NaN above every number.
  const counts = now
    ? `${value} <= ${now}`
    : column.field.targetType.startsWith('numeric')
      ? `${value} <> 'NaN'`
      : 'true';
  const [watermark, newest, floor] = [1, 2, 3].map((place) => `$${place}::${type}`) as [string, string, string];
  const next = timed ? heldBack(plan, kind, clock, watermark) : `greatest(newest, ${watermark})`;
  const lookAt = (rows: string): Promise<Record<string, Value> | undefined> =>
    script.ask(
      `select greatest(${next}, ${floor}) as watermark, greatest(newest, ${newest}) as newest, ahead, all_count,
              ${isAhead(watermark)} as saved_ahead, ${newest} >= ${watermark} as was_reached,
              coalesce(newest < ${watermark}, true) as fell_back
       from (select (max(${value}) filter (where ${counts}))::${type} as newest,
                    count(*) filter (where ${isAhead(value)}) as ahead, bool_and(${counts}) as all_count
             from ${rows} s) as seen`,
      [saved.watermark, saved.newest, saved.floor],
    );
  // The greatest value stands for all the rows, unless it is one of those that do not count.
  const quick = greatest === undefined ? undefined : await lookAt(`(select ${greatest} as ${value})`);
  const row = quick && quick.all_count !== 'f' ? quick : await lookAt(relation);
  const marks = { watermark: row?.watermark ?? null, newest: row?.newest ?? null };
  const warnings = plan.object.loadStrategy !== 'incremental' ? [] : futureWarnings(plan, kind, Number(row?.ahead));
  if (row?.was_reached === 't' && row.fell_back === 't') {
    return { marks, warnings, restart: `the source's highest "${column.field.name}" is below the saved watermark` };
  }
  if (row?.saved_ahead === 't') {
    warnings.push(
      `The watermark was set to ${saved.watermark}, ahead of the source's clock, so rows stamped before then are ` +
        `passed over. Move it back with "tidemark watermark" and --set or --reset.`,
    );
  }
  return { marks, warnings };
}

function futureWarnings(plan: LoadPlan, kind: WatermarkKind, ahead: number): string[] {
  if (!(ahead > 0)) return [];
  const zone = kind === 'timestamptz' ? '' : ` If the field is not in ${plan.timezone}, set the source's "timezone".`;
  return [
    `${ahead} ${ahead === 1 ? 'row has' : 'rows have'} a value of "${plan.watermark?.column.field.name}" in the ` +
      `future, ahead of the source's clock. Such rows are loaded, but do not move the watermark.${zone}`,
  ];
}

/** SQL for the later of `saved` and the column `newest`, kept before any stamp that has yet to commit. */
function heldBack(plan: LoadPlan, kind: WatermarkKind, clock: SourceClock, saved: string): string {
  const { timezone } = plan;
  const now = `${quoteText(clock.now)}::timestamptz`;
  const oldest = clock.oldestOpen === undefined ? now : `${quoteText(clock.oldestOpen)}::timestamptz`;
  const margin = plan.object.lookback === undefined ? EARLY_STAMP : `interval '0'`;
  const whenKnown = (stamp: string): string => `case when coalesce(newest, ${saved}) is not null then ${stamp} end`;
  if (kind === 'date') {
    const today = inFieldTerms(now, kind, timezone);
    const held = `newest - greatest(${today} - ${inFieldTerms(oldest, kind, timezone)}, 0)`;
    return whenKnown(`least(greatest(${held}, ${saved}), ${inFieldTerms(`(${oldest} - ${margin})`, kind, timezone)})`);
  }
  // The stamps may be behind the clock, so they are held back by the transaction's age as well as to its start.
  const held = earlier('newest', `greatest(${now} - ${oldest}, interval '0')`, kind, timezone);
  const began =
    clock.oldestOpen === undefined
      ? `greatest(newest, ${inFieldTerms(`(${now} - ${LONGEST_UNSEEN})`, kind, timezone)})`
      : inFieldTerms(oldest, kind, timezone);
  // Down to the field's precision, since that is what becomes of a stamp stored in it.
  const step = 10 ** (6 - (typeParts(plan.watermark?.column.field.targetType ?? '').modifiers[0] ?? 6));
  const stored = (time: string): string =>
    step === 1 ? time : `date_bin('${step} microseconds', ${time}, '2000-01-01')`;
  return whenKnown(`least(greatest(${stored(held)}, ${saved}), ${stored(earlier(began, margin, kind, timezone))})`);
}

function inFieldTerms(time: string, kind: WatermarkKind, timezone: string): string {
  const instant = `${time}::timestamptz`;
  return kind === 'timestamptz' ? instant : `(${instant} at time zone ${quoteText(timezone)})::${SQL_TYPES[kind]}`;
}

/** Across a change of daylight saving, wall-clock time and elapsed time differ; the earlier result is the safe one. */
function earlier(value: string, interval: string, kind: WatermarkKind, timezone: string): string {
  if (kind === 'timestamptz') return `${value} - ${interval}`;
  const zone = quoteText(timezone);
  return `least(${value} - ${interval}, ((${value} at time zone ${zone}) - ${interval}) at time zone ${zone})`;
}

/** A wall-clock time that occurs twice is moved back by the length of the repeat, so that both passes are read. */
function beforeRepeatedHour(value: string, timezone: string): string {
  const zone = quoteText(timezone);
  const instant = `(${value} at time zone ${zone})`;
  const repeat = `(${instant} - ((${value} - interval '24 hours') at time zone ${zone}) - interval '24 hours')`;
  return `case when not isfinite(${value}) then ${value}
    when ${repeat} > interval '0' and (${instant} - ${repeat}) at time zone ${zone} = ${value} then ${value} - ${repeat}
    else ${value} end`;
}

function secondsOf(lookback: Lookback | undefined): number {
  if (!lookback) return 0;
  return 'seconds' in lookback ? lookback.seconds : Number(lookback.count) * SECONDS_A_DAY;
}

export function fitsInteger(value: bigint, type: string): boolean {
  const bits = INTEGER_BITS[type];
  return bits === undefined || BigInt.asIntN(Number(bits), value) === value;
}
