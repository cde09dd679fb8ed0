/** What a source itself does when a row is updated. Only advice asks for it, and no metadata file holds it. */
import type { ObjectName } from './metadata';

export interface UpdateRules extends ObjectName {
  /** The fields that every update sets to the time, or to a sequence's next number. `by` is "the trigger touch", say. */
  stamps: { field: string; by: string }[];
  /** What refuses every update. */
  refusedBy?: string;
  /** A foreign key's action changes rows without any of this. */
  skippedByCascades?: boolean;
}

const CLOCK =
  /^(?:(?:pg_catalog\.)?(?:now|(?:clock|statement|transaction)_timestamp|current_timestamp|localtimestamp|sysdate)(?: ?\( ?\d? ?\))?(?: ?:: ?timestamp(?:tz)?)?|nextval ?\([^()]*\))$/i;
const NAME = '(?:"(?:[^"]|"")+"|`[^`]+`|[\\p{L}\\p{N}_$]+)';
const ASSIGNMENT = new RegExp(`(?:^|\\bbegin |\\bset |[;,] ?)new ?\\. ?(${NAME}) ?:?= ?([^;,]*)`, 'giu');
/** After one of these, a statement may not be reached. */
const BRANCH = /\b(?:if|else|elsif|case|loop|while|repeat|return|leave|exit|exception)\b/i;
/** An update that changes nothing needs no stamp. */
const IF_CHANGED =
  /\bif \(? ?(?:row ?)?\(?(?:new|old)(?:\.\*)?\)? is distinct from (?:row ?)?\(?(?:new|old)(?:\.\*)?\)? ?\)? then\b/i;

/** SQL on one line, without comments. Its texts are emptied, but for 'now'. */
export function bareSql(sql: string): string {
  return sql
    .replace(/"(?:[^"]|"")*"|'(?:[^']|'')*'|--[^\n]*|^\s*#[^\n]*|\/\*.*?\*\//gms, (piece) => {
      if (piece.startsWith("'")) return piece.toLowerCase() === "'now'" ? piece : "''";
      return piece.startsWith('"') ? piece : ' ';
    })
    .replace(/\s+/g, ' ')
    .trim();
}

export function unquoted(name: string): string {
  return /^["`[]/.test(name) ? name.slice(1, -1).replaceAll('""', '"') : name.toLowerCase();
}

/** The fields that the body of a BEFORE UPDATE trigger is sure to stamp. What can't be told from its text is left out. */
export function stampedIn(body: string): string[] {
  const sql = bareSql(body).replace(IF_CHANGED, ';');
  const branch = BRANCH.exec(sql)?.index ?? sql.length;
  const mentions = [...sql.matchAll(new RegExp(`\\bnew ?\\. ?(${NAME})`, 'giu'))];
  return [...sql.matchAll(ASSIGNMENT)].flatMap(({ 1: name = '', 2: value = '', index, 0: text }) => {
    const field = unquoted(name);
    const isUsedLater = mentions.some(
      (later) => later.index >= index + text.length && unquoted(later[1] ?? '') === field,
    );
    return index < branch && CLOCK.test(value.trim()) && !isUsedLater ? field : [];
  });
}

/** Whether a trigger's body begins by raising an error. */
export function alwaysRefuses(body: string): boolean {
  return /^(?:begin )?(?:raise exception\b|signal sqlstate\b|select raise ?\( ?(?:abort|fail|rollback)\b[^;()]*\) ?;)/i.test(
    bareSql(body),
  );
}
