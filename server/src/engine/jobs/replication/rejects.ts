/** The records that a merge sets aside, as they are kept in `_tidemark.rejects`. */
import { quoteText } from '../../../sql/quote';
import { columnOf } from '../../target/columns';
import type { Script } from '../../target/script';
import { keyOf, liveColumns, stagingRows, identityColumns, type Definition } from './definition';
import { ARRIVAL, EXTRA, isValid } from './records';

const NO_TIMESTAMP = 'The record has no timestamp.';
const UNKNOWN_FLAG = 'The flag ';

/** The JSON object at the start of a reject's `raw`, which other text may follow. */
const RECORD = String.raw`^\{(?:[^"}]|"(?:[^"\\]|\\.)*")*\}`;

/** Stores the `rejected` records `s`, and selects the position and the reason of the first. */
export function storeRejects(definition: Definition, run: string, rejected: string): string {
  const { name, timestampField, changeField } = definition;
  const untimed = `${columnOf('s', { name: timestampField })} is null`;
  const key = keyOf(definition).map((column) => `coalesce(${columnOf('s', column)}::text, 'NULL')`);
  return `with rejected as materialized (
      select ${quoteText(`(${definition.key.join(', ')}) = (`)} || concat_ws(', ', ${key.join(', ')}) || ')' as position,
        case when ${untimed} then ${quoteText(timestampField)} else ${quoteText(changeField)} end as field,
        case when ${untimed} then '${NO_TIMESTAMP}'
          else '${UNKNOWN_FLAG}' || quote_nullable(${columnOf('s', { name: changeField })}::text) || ' is unknown: it is no insertFlag, updateFlag or deleteFlag.' end as reason,
        ${rejectText(definition, 's')} || coalesce(' ' || s.${EXTRA}::text, '') as raw
      ${rejected} order by s.${ARRIVAL}),
    stored as (
      insert into _tidemark.rejects (run_id, object, kind, position, field, reason, raw)
      select ${run}, ${quoteText(name)}, 'bad', r.* from rejected r)
    select (array_agg(r.position))[1] || ': ' || (array_agg(r.reason))[1] from rejected r`;
}

/** When staging is queued again, a reject that is stored already is not stored twice. */
export function isNewOrValid(definition: Definition, alias: string): string {
  return `(${isValid(definition, alias)} or ${rejectText(definition, alias)} not in (select raw from ${rejectsOf(definition)}))`;
}

/** Takes off the list the records that the settings accept by now, and that staging has therefore given to the queue. */
export async function forgetAcceptedRejects(script: Script, definition: Definition): Promise<void> {
  if (!(await script.any(rejectsOf(definition)))) return;
  await script.run(
    `delete from _tidemark.rejects where id in (${stagedRejects(definition, 'true', isValid(definition, 's'))})`,
  );
}

/** The rejects of merges that failed for them, which staging still has. Trying again must not hide those. */
export async function countUnmerged(script: Script, definition: Definition, threshold: number): Promise<number> {
  if (threshold === Infinity) return 0;
  // A merge that had no threshold to fail by recorded no first reject.
  const failed = `run_id in (select run_id from _tidemark.merges
    where name = ${quoteText(definition.name)} and rejected > ${threshold} and first_reject is not null)`;
  if (!(await script.any(`${rejectsOf(definition)} and ${failed}`))) return 0;
  return script.count(`(${stagedRejects(definition, failed, `not ${isValid(definition, 's')}`)}) as unmerged`);
}

/** A query for the ids of the `listed` rejects whose record is among the `staged` ones, `s`. */
function stagedRejects(definition: Definition, listed: string, staged: string): string {
  const fields = identityColumns(definition);
  const stored = fields.map(({ name }) => `r.record ->> ${quoteText(name)}`);
  const values = fields.map((column) => `${columnOf('s', column)}::text collate "C"`);
  return `with listed as materialized (
  select id, substring(raw from ${quoteText(RECORD)})::jsonb as record from ${rejectsOf(definition)} and ${listed})
select r.id from listed r where array[${stored.join(', ')}] in (
  select array[${values.join(', ')}] from ${stagingRows(definition)} s where ${staged})`;
}

/** A reject is found again by its fields' names, so they follow a rename in staging. */
export async function renameInRejects(script: Script, definition: Definition, from: string, to: string): Promise<void> {
  await script.session.query(
    `update _tidemark.rejects set raw = replace(raw, $1, $2) where id in (select id from ${rejectsOf(definition)})`,
    [from, to].map((name) => `${JSON.stringify(name)} : `),
  );
}

/** A file that a load reads can have the name of a replicated table. */
function rejectsOf({ name }: Definition): string {
  return `_tidemark.rejects where object = ${quoteText(name)}
    and (reason = '${NO_TIMESTAMP}' or starts_with(reason, '${UNKNOWN_FLAG}'))`;
}

function rejectText(definition: Definition, alias: string): string {
  const fields = liveColumns(definition).map((column) => `${quoteText(column.name)}, ${columnOf(alias, column)}::text`);
  return `json_object(array[${fields.join(', ')}])::text`;
}
