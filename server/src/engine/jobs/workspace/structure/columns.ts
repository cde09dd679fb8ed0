import type { DatabaseFailure } from '../../../../db/common/database-failure';
import { quoteName, quoteText } from '../../../../sql/quote';
import { alignColumns, alterTable, tryAlterTable } from '../../../target/alter-table';
import type { Column } from '../../../target/columns';
import type { Script } from '../../../target/script';
import { widen } from '../../../target/widen';
import type { ColumnDesign, TableDesign } from './design';
import { giveFreshIds } from './fresh-ids';
import { definitionOf, dropStaleExpressions, workingExpressions } from './generated-columns';
import { marker } from './ownership';

const TRIAL = 'pg_temp.tidemark_defaults';

interface PresentColumn extends Column {
  required: string;
  generated: string;
}

export async function createTable(script: Script, design: TableDesign): Promise<void> {
  const expressions = await workingExpressions(script, design);
  const definitions = design.columns.map((column) => definitionOf(column, expressions.get(column.name)));
  await script.run(`create table ${design.table} (${definitions.join(', ')}, ${marker(design, 'created')})`);
  for (const column of design.columns.filter(({ name }) => !expressions.has(name))) {
    const filled = await setDefault(script, design, column);
    // Where the source fills a value in and the sandbox cannot, a new row has to be able to do without it.
    if (column.notNull && (filled || !column.default))
      await alterTable(script, design.table, `alter column ${quoteName(column.name)} set not null`);
  }
}

/** Adds what is missing. Only a table of Tidemark's own is also widened and relaxed to take the rows. */
export async function alterColumns(script: Script, design: TableDesign, own: boolean): Promise<string[]> {
  const present = await presentColumns(script, design.table);
  for (const current of own ? present : []) {
    const isRequired = design.columns.find(({ name }) => name === current.name)?.notNull;
    if (current.required === 't' && !isRequired) await tryAlterColumn(script, design, current, 'drop not null');
  }
  const isWidened = ({ name, type }: Column): boolean =>
    present.some((it) => it.name === name && widen(it.type, type) !== it.type);
  if (own) await dropStaleExpressions(script, design, design.columns.some(isWidened));
  const wanted = design.columns.filter(({ name }) => own || !present.some((it) => it.name === name));
  const { table, timezone } = design;
  const { added, warnings } = await alignColumns(script, { table, present, wanted, timezone, dropsDefaults: true });
  for (const column of wanted)
    if (added.includes(column.name) || isShared(column)) await setDefault(script, design, column);
  if (own) await followDefaults(script, design);
  return warnings;
}

/** Altering a table locks its readers out, so the defaults are tried on another first, to see which differ. */
async function followDefaults(script: Script, design: TableDesign): Promise<void> {
  const columns = design.columns.filter(
    ({ default: value }) => value && value.kind !== 'id' && value.kind !== 'computed',
  );
  if (columns.length === 0) return;
  await script.ask(`create temporary table ${TRIAL} (like ${design.table})`);
  for (const column of columns) await setDefault(script, { ...design, table: TRIAL }, column);
  const defaultsOf = (table: string): string => `select attname as name, pg_get_expr(adbin, adrelid) from pg_attribute
    join pg_attrdef on adrelid = attrelid and adnum = attnum where attrelid = ${quoteText(table)}::regclass`;
  const { rows } = await script.session.query(`${defaultsOf(TRIAL)} except ${defaultsOf(design.table)}`);
  await script.ask(`drop table ${TRIAL}`);
  for (const column of columns)
    if (rows.some(({ name }) => name === column.name)) await setDefault(script, design, column);
}

function isShared({ default: value }: ColumnDesign): boolean {
  return value?.kind === 'id' && value.shared !== undefined;
}

/** An enum or `citext` takes text as it is, in either format of COPY. */
export async function writableColumns(script: Script, design: TableDesign): Promise<Column[]> {
  const present = await presentColumns(script, design.table);
  const takesText = ({ name, type }: Column): boolean =>
    design.columns.some((it) => it.name === name && it.type === type && it.ownType?.isArray === false);
  return present
    .filter(({ generated }) => generated === '')
    .map((it) => ({ name: it.name, type: takesText(it) ? 'text' : it.type }));
}

/** What the source fills in by itself, and the table does not. */
export async function lostDefaults(script: Script, design: TableDesign): Promise<string[]> {
  const sql = 'select attname as name from pg_attribute where attrelid = $1::regclass and atthasdef';
  const filled = new Set((await script.session.query(sql, [design.table])).rows.map(({ name }) => name));
  return design.columns
    .filter((column) => column.default && !filled.has(column.name))
    .map(({ name, generated }) => `the ${generated ? 'expression' : 'default'} of "${name}"`);
}

async function presentColumns(script: Script, table: string): Promise<PresentColumn[]> {
  const sql = `select attname as name, format_type(atttypid, atttypmod) as type, attnotnull as required,
      attgenerated as generated
    from pg_attribute where attrelid = $1::regclass and attnum > 0 and not attisdropped order by attnum`;
  return (await script.session.query<PresentColumn>(sql, [table])).rows;
}

/** Answers whether the default carried over. */
async function setDefault(script: Script, design: TableDesign, column: ColumnDesign): Promise<boolean> {
  const value = column.default;
  if (!value || value.kind === 'computed') return false;
  if (value.kind === 'id') return giveFreshIds(script, design, column, value.shared);
  const sql = value.kind === 'constant' ? quoteText(value.text) : value.kind === 'now' ? 'now()' : 'gen_random_uuid()';
  return !(await tryAlterColumn(script, design, column, `set default ${sql}`));
}

function tryAlterColumn(
  script: Script,
  { table }: TableDesign,
  { name }: Column,
  change: string,
): Promise<DatabaseFailure | undefined> {
  return tryAlterTable(script, table, `alter column ${quoteName(name)} ${change}`);
}
