/** Text orders records rightly only where all of it is spelt alike, with the largest unit first. */
import { Failure } from '../../../protocol/failure';
import { quoteText } from '../../../sql/quote';
import { columnOf } from '../../target/columns';
import type { Script } from '../../target/script';
import { isText } from '../../target/types';
import { columnNamed, labelOf, nameOf, stagingRows, type Definition } from './definition';

/** Some earlier records are looked at beside those that wait. */
const EARLIER_RECORDS = 1000;

/** By what is wrong: a pattern, and what must be the same in all the values that match it. */
const FAULTS = {
  'numbers of different lengths': [String.raw`^\d+(\.\d+)?$`, `length(split_part(v, '.', 1))`],
  'log positions of different lengths': ['^[0-9A-F]+/[0-9A-F]+$', `(strpos(v, '/'), length(v))`],
  'times in different zones': [
    String.raw`:\d\d(\.\d+)? ?(Z|[+-]\d\d(:?\d\d)?)$`,
    `substring(replace(v, 'Z', '+00') from '[+-]\\d\\d(?=(?::?\\d\\d)?$)')`,
  ],
  'dates that do not begin with the year': [String.raw`^\d\d?[./-]\w+[./-]\d{4}`, 'v'],
};

export async function refuseMisorderedText(script: Script, definition: Definition): Promise<void> {
  for (const name of [definition.timestampField, definition.sequenceField]) {
    const column = name === undefined ? undefined : columnNamed(definition, name);
    if (!column || !isText(column.type)) continue;
    const value = `trim(${columnOf(undefined, column)}) collate "C"`;
    const faults = Object.entries(FAULTS).map(
      ([fault, [pattern = '', trait]]) =>
        `when count(distinct ${trait}) filter (where v ~ ${quoteText(pattern)}) > 1 then ${quoteText(fault)}`,
    );
    const found = await script.ask(
      `select case ${faults.join(' ')} end as fault from (select ${value} from ${nameOf(definition.objects.stream)}
       union all (select ${value} from ${stagingRows(definition)} limit ${EARLIER_RECORDS})) as records (v)`,
    );
    if (!found?.fault) continue;
    throw new Failure(
      `"${column.name}" of ${labelOf(definition.staging)} is text with ${found.fault}, so the wrong record of a key could win. ` +
        'Nothing was merged. Give the column a type for times or numbers, or order the records by another field.',
    );
  }
}
