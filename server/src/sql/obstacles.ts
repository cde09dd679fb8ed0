/** What only the database can tell a reader of names: where following them has to stop. */
import { sameName, untraced, type FieldOrigin } from './name-scopes';
import { READS_BY_TEXT } from './sql-words';

export interface Obstacles {
  /** The functions that may read any table, in lower case. */
  functions?: Set<string>;
  /** Where a qualifier names a database: the tables that can be followed, or that hold only rows of their own. */
  qualified?: { schema: string; name: string }[];
}

/** What a call's value is made from, beside its arguments. */
export function behindCall(name: string, obstacles: Obstacles | undefined): FieldOrigin[] {
  const mayRead = obstacles?.functions && (obstacles.functions.has(name.toLowerCase()) || READS_BY_TEXT.test(name));
  return mayRead ? [untraced(`it calls ${name}(), which may read any table`)] : [];
}

/** What the columns of `database.name` are made from, beside the source's table of that name. */
export function behindQualified(database: string, name: string, obstacles: Obstacles | undefined): FieldOrigin[] {
  const isKnown = obstacles?.qualified?.some((it) => sameName(it.schema, database) && sameName(it.name, name)) ?? true;
  return isKnown
    ? []
    : [untraced(`it reads ${database}.${name}, which is a view of another database or is hidden from this login`)];
}
