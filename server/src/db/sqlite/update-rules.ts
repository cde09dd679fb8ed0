import type { Database } from 'node-sqlite3-wasm';
import { groupBy } from '../../common/group-by';
import { alwaysRefuses, bareSql, unquoted, type UpdateRules } from '../common/updates';
import { select } from './select';

const TRIGGERS = `select t.name as object, s.name, s.sql from sqlite_schema s
  join sqlite_schema t on t.type = 'table' and t.name = s.tbl_name collate nocase where s.type = 'trigger' order by s.name`;

const NAME = '(?:"(?:[^"]|"")+"|`[^`]+`|\\[[^\\]]+\\]|[\\p{L}\\p{N}_$]+)';
/** Not `UPDATE OF`, which passes over the updates of other fields. */
const ON_UPDATE = new RegExp(` update on ${NAME}(?: for each row)?(?: when (.*?))? begin (.*)$`, 'iu');
const CLOCK = `current_timestamp|\\(?(?:datetime|unixepoch) ?\\((?:'now')?\\)\\)?|\\(?strftime ?\\('', ?'now'\\)\\)?`;
const STAMP = new RegExp(`(?:^|; ?)update (${NAME}) set (${NAME}) ?= ?(?:${CLOCK}) where ([^;]*);`, 'giu');
const SAME_ROW = new RegExp(`^(${NAME}) ?(?:==?|is) ?(?:new|old)\\.(${NAME})$`, 'iu');
/** The guard that keeps a trigger from firing itself, or from overriding a stamp that the update set. */
const UNTOUCHED = new RegExp(
  `^\\(?(?:new\\.(${NAME}) ?(?:==?|is|<=) ?old|old\\.(${NAME}) ?(?:==?|is|>=) ?new)\\.(${NAME})\\)?$`,
  'iu',
);

const folded = (name = ''): string => unquoted(name).toLowerCase();

export function describeUpdateRules(database: Database): UpdateRules[] {
  const triggers = select<{ object: string; name: string; sql: string }>(database, TRIGGERS);
  return [...groupBy(triggers, ({ object }) => object)].map(([table, own]) => {
    const fields = select<{ name: string }>(database, 'select name from pragma_table_xinfo(?)', table);
    const rules: UpdateRules = { name: table, stamps: [] };
    for (const { name, sql } of own) {
      const [, condition, body = ''] = ON_UPDATE.exec(bareSql(sql)) ?? [];
      const by = `the trigger ${name}`;
      if (condition === undefined && alwaysRefuses(body)) rules.refusedBy = by;
      const stamped = stampedFields(table, condition, body);
      for (const field of fields) {
        if (stamped.includes(field.name.toLowerCase())) rules.stamps.push({ field: field.name, by });
      }
    }
    return rules;
  });
}

/** A trigger can't assign to NEW here, so it updates the row once more. */
function stampedFields(table: string, condition: string | undefined, body: string): string[] {
  return [...body.matchAll(STAMP)].flatMap(([, updated, field, where = '']) => {
    const isSameRow = where
      .trim()
      .split(/ and /i)
      .map((part) => SAME_ROW.exec(part))
      .every((match) => match && folded(match[1]) === folded(match[2]));
    const guard = condition === undefined ? undefined : UNTOUCHED.exec(condition);
    const isSure =
      guard === undefined || [guard?.[1] ?? guard?.[2], guard?.[3]].every((name) => folded(name) === folded(field));
    return folded(updated) === table.toLowerCase() && isSameRow && isSure ? folded(field) : [];
  });
}
