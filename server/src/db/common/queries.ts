/** What every database does alike for a query object. */
import { createHash } from 'node:crypto';
import { Failure } from '../../protocol/failure';
import type { Dialect } from '../../sql/filter';
import { namesIn } from '../../sql/parse-query';
import { quoteNameIn } from '../../sql/quote';
import { tokenizeIn } from '../../sql/tokens';
import { DatabaseFailure, isTransient } from './database-failure';
import type { DescribedQuery, ObjectMetadata, ObjectName } from './metadata';
import type { Description, LiveObject, ReadRequest } from './source';

/** What stands after FROM for a query object; undefined for any other. */
export function queryTable(
  { object, query }: Pick<ReadRequest, 'object' | 'query'>,
  dialect: Dialect,
): string | undefined {
  if (object.kind !== 'query') return undefined;
  if (query === undefined || !object.query?.reads) throw new Error(`The query ${object.name} was not described.`);
  return `${query} as ${quoteNameIn(dialect, object.name)}`;
}

/** What is to be locked or watched for an object's sake. */
export function relationsOf(object: ObjectMetadata): ObjectName[] {
  return object.kind === 'query' ? (object.query?.reads ?? []) : [object];
}

/** Where objects have no schemas: those whose names the text has. */
export function objectsNamedIn(sql: string, dialect: Dialect, names: string[]): ObjectName[] {
  const written = new Set(namesIn(sql, dialect).all.map((name) => name.toLowerCase()));
  return names.filter((name) => written.has(name.toLowerCase())).map((name) => ({ name }));
}

/** A query's rows may all be others once anything that it reads was replaced or defined anew. */
export function liveQuery({ live }: Description, { reads, functions }: DescribedQuery): LiveObject {
  const keyOf = ({ schema, name }: ObjectName): string => JSON.stringify([schema, name]);
  const wanted = new Set(reads.map(keyOf));
  const read = [...live].flatMap(([object, facts]) => (wanted.has(keyOf(object)) ? facts : []));
  const digest = (value: unknown): string => createHash('sha256').update(JSON.stringify(value)).digest('hex');
  return {
    incarnation: digest(read.map(({ incarnation }) => incarnation)),
    definition: digest([functions, read.map(({ definition }) => definition)]),
    refillsUnseen: read.some(({ refillsUnseen }) => refillsUnseen),
  };
}

export function repeatedColumn(name: string): Failure {
  return new Failure(`It has two columns named "${name}". Give one of them another name with AS.`);
}

/** A column with no name is called `?column?` by PostgreSQL, and after its own text by the others. */
export function refuseBadColumns(names: string[], sql: string, dialect: Dialect): void {
  if (names.length === 0) throw new Failure('It has no columns. Select at least one.');
  const aliases = new Set(namesIn(sql, dialect).all);
  const tokens = tokenizeIn(dialect, sql, 'quotes');
  for (const [at, { kind, text }] of tokens.entries()) {
    if (kind === 'string' && tokens[at - 1]?.text.toLowerCase() === 'as') aliases.add(text.slice(1, -1));
  }
  const isOwnText = (name: string): boolean =>
    dialect !== 'postgres' && !/^[\p{L}_][\p{L}\d_$]*$/u.test(name) && sql.includes(name);
  const unnamed = names.findIndex(
    (name) => !aliases.has(name) && (/^(\?column\?|Name_exp_\d+|)$/.test(name) || isOwnText(name)),
  );
  if (unnamed >= 0) throw new Failure(`Its column number ${unnamed + 1} has no name. Give it one with AS.`);
  const repeated = names.find((name, at) => names.indexOf(name) < at);
  if (repeated !== undefined) throw repeatedColumn(repeated);
}

/** Whether the fault is the query's own, so that the source's other objects can still be read. */
export function isQuerysFault(error: unknown): error is Failure {
  return error instanceof Failure && !isTransient(error) && !(error instanceof DatabaseFailure && error.breakdown);
}
