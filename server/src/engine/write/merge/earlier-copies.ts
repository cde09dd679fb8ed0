/** Tells the earlier copies of rejected rows that have no known key from the stored rows that left the source. */
import { WITHHELD } from '../../../db/common/withheld';
import { quoteName, quoteText } from '../../../sql/quote';
import { hashedColumns } from '../../read/plan';
import type { RejectedRows } from '../../read/rejected-rows';
import { STAGE, stagedRows } from '../../read/stage';
import { cast, convert } from '../../target/casts';
import { columnOf, LOADED_AT, type Column } from '../../target/columns';
import { keysMatch } from '../../target/keys';
import { tripBrake } from './brake';
import { sharedColumns } from './changed-fields';
import type { Merge } from './merge';
import { byValue } from './pairing';

/** The stored rows that were not read, and the rejected rows. `fields` has the texts of the values by column name. */
const UNREAD = 'pg_temp.tidemark_unread';
const REJECTED = 'pg_temp.tidemark_unkeyed';
const READ_FIELDS = 'pg_temp.tidemark_read_fields';
/** Each bad row is held against each unread one. Past this many pairs, none is recognised. */
const MOST_PAIRS = 1_000_000;

/** A condition on the stored row `t`, once `findEarlierCopies` has found some. */
export const IS_EARLIER_COPY = `exists (select from ${UNREAD} u where u.paired and u.part = t.tableoid and u.place = t.ctid)`;

/** A reject that the last full load had too can only have a copy which that load kept, and so did not write. */
const MAY_BE_COPY = `u.loaded_at < coalesce(r.known_at, 'infinity')`;

/** The load or verification that looks for the copies. */
type Search = Pick<Merge, 'script' | 'plan' | 'incoming' | 'rejects' | 'last'>;

/** Marks the rows that must stay, and answers with their number. Fails the load where that would take a guess. */
export async function keepEarlierCopies(merge: Merge, unread: string): Promise<number> {
  const { plan, report } = merge;
  const kept = await findEarlierCopies(merge, hashedColumns(plan, sharedColumns(merge)), unread);
  if (kept === undefined) return 0;
  const doubtful = plan.allowDeletes ? 0 : await countDoubtful(merge);
  if (doubtful > 0) {
    tripBrake(
      merge,
      `${doubtful} of the rows of ${plan.table} did not come back, and a rejected row may be one of them: ` +
        `${plan.key.length > 0 ? 'its key cannot be read' : 'there is no "candidateKey" to tell by'}. Nothing was ` +
        `changed. Fix the rows, which "tidemark rejects ${plan.object.name}" lists.`,
    );
  }
  if (kept > 0) report.warnings.push(`${kept} of the target's rows stayed, as the earlier copies of rejected rows.`);
  return kept;
}

/**
 * `unread` is a bracketed query for the `part` and `place` of the stored rows that were not read. Answers with the
 * number of copies among them, or with nothing if there are no such rows.
 */
export async function findEarlierCopies(
  search: Search,
  columns: Column[],
  unread: string,
): Promise<number | undefined> {
  const { script, plan } = search;
  const names = `array[${columns.map(({ name }) => quoteText(name)).join(', ')}]::text[]`;
  const texts = columns.map((column) => `${byValue(columnOf('t', column), column.type)}::text`);
  const candidates = await script.run(
    `create temporary table ${UNREAD} on commit drop as
select u.part, u.place, t.${LOADED_AT} as loaded_at, false as paired,
  jsonb_object(${names}, array[${texts.join(', ')}]::text[]) as fields
from ${unread} u join ${plan.table} t on t.tableoid = u.part and t.ctid = u.place`,
  );
  if (candidates === 0) return undefined;
  await stageRejects(search, columns);
  await pairUglyRows(search, names);
  await pairBadRows(search);
  return script.count(`${UNREAD} where paired`);
}

async function stageRejects(search: Search, columns: Column[]): Promise<void> {
  const { script, rejects, last } = search;
  await script.run(
    `create temporary table ${REJECTED} (raw text, fields jsonb, known_at timestamptz, paired boolean default false)
on commit drop`,
  );
  await script.session.copyIn({ table: REJECTED, columns: ['raw', 'fields'], format: 'text' }, rejects.unkeyed.read());
  await defineReadFields(search, columns);
  await script.run(`update ${REJECTED} set fields = ${READ_FIELDS}(fields)`);
  await script.ask(`drop function ${READ_FIELDS}`);
  if (last?.fullRunId !== undefined) await noteKnownRejects(search, last.fullRunId);
  await script.ask(`analyze ${UNREAD}, ${REJECTED}`);
}

async function noteKnownRejects({ script, plan }: Search, runId: string): Promise<void> {
  await script.ask(
    `update ${REJECTED} r set known_at = k.rejected_at
     from (select ctid as id, raw, row_number() over (partition by raw) as n from ${REJECTED}) numbered
     join (select raw, rejected_at, row_number() over (partition by raw) as n from _tidemark.rejects
           where object = $1 and run_id = $2 and raw <> $3) k using (raw, n)
     where r.ctid = numbered.id`,
    [plan.object.name, runId, WITHHELD],
  );
}

/** A function from a reject's values, by field name, to their texts as stored. It leaves out those that do not convert. */
async function defineReadFields({ script, plan, incoming }: Search, columns: Column[]): Promise<void> {
  const steps = plan.columns.flatMap(({ name, field }, index) => {
    const stored = columns.find((column) => column.name === name)?.type;
    if (stored === undefined) return [];
    const asked = incoming[index]?.type ?? stored;
    const read = `(given ->> ${quoteText(field.name)})::${field.targetType}`;
    const value = cast(
      `(${convert(`(${read})`, field.targetType, asked, plan.timezone)})`,
      asked,
      stored,
      plan.timezone,
    );
    return `begin
    if given ? ${quoteText(field.name)} then
      fields := fields || jsonb_build_object(${quoteText(name)}, (${byValue(value, stored)})::text);
    end if;
  exception when data_exception then null;
  end;`;
  });
  const body = `declare fields jsonb := '{}';\nbegin\n  ${steps.join('\n  ')}\n  return fields;\nend`;
  await script.ask(
    `create function ${READ_FIELDS}(given jsonb) returns jsonb strict language plpgsql as ${quoteText(body)}`,
  );
}

/** An ugly row's copy has the same values in all the fields that can be read. */
async function pairUglyRows({ script }: Search, names: string): Promise<void> {
  const unreadable = `array(select name from unnest(${names}) name where not fields ? name)`;
  const { rows: groups } = await script.session.query<{ unreadable: string; known_at: string | null }>(
    `select * from (select distinct ${unreadable} as unreadable, known_at from ${REJECTED} where fields is not null) g
     order by known_at nulls last, cardinality(unreadable), unreadable`,
  );
  const numbered = (rows: string): string =>
    `(select *, row_number() over same as n, count(*) over same as alike from (${rows}) r window same as (partition by likeness))`;
  for (const group of groups) {
    const stored = `select u.ctid as id, (u.fields - $1::text[])::text as likeness
      from ${UNREAD} u, (select $2::timestamptz as known_at) r where not u.paired and ${MAY_BE_COPY}`;
    const rejected = `select ctid as id, fields::text as likeness from ${REJECTED}
      where fields is not null and ${unreadable} = $1::text[] and known_at is not distinct from $2::timestamptz`;
    await script.ask(
      marking(`select u.id as stored, r.id as rejected
        from ${numbered(stored)} u join ${numbered(rejected)} r using (likeness, n) where u.alike <= r.alike`),
      [group.unreadable, group.known_at],
    );
  }
}

/** A bad row has no fields. Its copy is the only row whose key, or else most of whose values, its text holds. */
async function pairBadRows({ script, plan }: Search): Promise<void> {
  const bad = `${REJECTED} where fields is null`;
  const pairs = (await script.count(bad)) * (await script.count(`${UNREAD} where not paired`));
  if (pairs === 0 || pairs > MOST_PAIRS) return;
  const words = (text: string): string =>
    `array(select lower(word[1]) from regexp_matches(${text}, '[1-9][0-9]*|[[:alpha:]]+', 'g') word)`;
  const held = `r.words @> ${words('value')}`;
  const holds =
    plan.key.length > 0
      ? `bool_and(${held}) from jsonb_each_text(u.fields) where key in (${plan.key.map(quoteText).join(', ')})`
      : `avg((${held})::integer) > 0.5 from jsonb_each_text(u.fields) where value is not null`;
  await script.ask(
    marking(`select min(u.ctid) as stored, r.id as rejected
      from (select ctid as id, raw, known_at, ${words('raw')} as words from ${bad} offset 0) r
      join ${UNREAD} u on not u.paired and ${MAY_BE_COPY} and (r.raw = ${quoteText(WITHHELD)} or (select ${holds}))
      group by r.id having count(*) = 1`),
  );
}

function marking(pairs: string): string {
  return `with pairs as materialized (${pairs}),
    rejected as (update ${REJECTED} r set paired = true from pairs where r.ctid = pairs.rejected)
    update ${UNREAD} u set paired = true from pairs where u.ctid = pairs.stored`;
}

/**
 * The rows that a new reject with no copy yet may still have been. A row that has no value in common with an ugly row
 * is another row, unless that one has no readable value at all.
 */
async function countDoubtful({ script }: Search): Promise<number> {
  const open = `${REJECTED} r where not r.paired and r.known_at is null`;
  if (await script.any(`${open} and coalesce(jsonb_strip_nulls(r.fields), '{}') = '{}'`)) {
    return script.count(`${UNREAD} where not paired`);
  }
  return script.count(
    `(select distinct u.ctid from ${UNREAD} u, jsonb_each_text(u.fields) f
      where not u.paired and (f.key, f.value) in (select key, value from (select fields from ${open}) r, jsonb_each_text(fields))) doubtful`,
  );
}

const REJECTED_KEYS = 'pg_temp.tidemark_rejected_keys';

/**
 * A rejected row is absent from the stage but not from the source, so its target row must stay. Takes such deletions
 * out of `changes`, and answers with their number.
 */
export async function keepRejectedKeys(merge: Merge, key: Column[], changes: string): Promise<number> {
  const { script, plan, rejects } = merge;
  if (rejects.count === 0) return 0;
  const deletion = `c._tidemark_change = 'delete' and t.tableoid = c._tidemark_part and t.ctid = c._tidemark_place`;
  const byKey = await script.run(
    `delete from ${changes} c using ${plan.table} t, ${await stageRejectedKeys(merge, rejects)} s
where ${deletion} and ${keysMatch(key, new Set(plan.key))}`,
  );
  const unread = `(select _tidemark_part as part, _tidemark_place as place from ${changes} where _tidemark_change = 'delete')`;
  if (!rejects.hasUnknownKeys || (await keepEarlierCopies(merge, unread)) === 0) return byKey;
  return (
    byKey +
    (await script.run(`delete from ${changes} c using ${plan.table} t where ${deletion} and ${IS_EARLIER_COPY}`))
  );
}

/** Puts the known keys of the rejected rows in the target. Answers with them as rows of the target's types. */
export async function stageRejectedKeys(
  { script, plan, incoming, columns }: Pick<Merge, 'script' | 'plan' | 'incoming' | 'columns'>,
  rejects: RejectedRows,
): Promise<string> {
  await script.run(`create temporary table ${REJECTED_KEYS} (like ${STAGE}) on commit drop`);
  await script.session.copyIn(
    { table: REJECTED_KEYS, columns: plan.key.map(quoteName), format: 'text' },
    rejects.keys.read(),
  );
  return stagedRows(plan, incoming, columns, REJECTED_KEYS);
}
