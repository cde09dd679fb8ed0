import type { DatabaseFailure } from '../../../../db/common/database-failure';
import { quoteName, quoteText } from '../../../../sql/quote';
import { alignColumns, alterTable, tryAlterTable } from '../../../target/alter-table';
import { columnDefinitions, type Column } from '../../../target/columns';
import type { Script } from '../../../target/script';
import type { ColumnDesign, TableDesign } from './design';
import { giveFreshIds } from './fresh-ids';
import { marker } from './ownership';

interface PresentColumn extends Column {
  required: string;
  generated: string;
}

export async function createTable(script: Script, design: TableDesign): Promise<void> {
  await script.run(`create table ${design.table} (${columnDefinitions(design.columns)}, ${marker(design, 'created')})`);
  for (const column of design.columns) {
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
  const wanted = design.columns.filter(({ name }) => own || !present.some((it) => it.name === name));
  const { table, timezone } = design;
  const { added, warnings } = await alignColumns(script, { table, present, wanted, timezone, dropsDefaults: true });
  for (const column of wanted) if (added.includes(column.name)) await setDefault(script, design, column);
  return warnings;
}

export async function writableColumns(script: Script, table: string): Promise<Column[]> {
  const present = await presentColumns(script, table);
  return present.filter(({ generated }) => generated === '').map(({ name, type }) => ({ name, type }));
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
  if (value.kind === 'id') return giveFreshIds(script, design, column);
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
