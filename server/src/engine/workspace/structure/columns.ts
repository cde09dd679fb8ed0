import { Failure } from '../../../protocol/failure';
import { quoteName, quoteText } from '../../../sql/quote';
import { viewsUsing } from '../../drift/views';
import { cast } from '../../load/casts';
import { columnDefinitions, type Column } from '../../load/columns';
import type { Script } from '../../load/script';
import { widen } from '../../load/widen';
import { attempt } from './attempt';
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
    if (column.notNull && (filled || !column.default)) await alter(script, design, column, 'set not null');
  }
}

/** Adds what is missing. Only a table of Tidemark's own is also widened and relaxed to take the rows. */
export async function alterColumns(script: Script, design: TableDesign, own: boolean): Promise<string[]> {
  const present = await presentColumns(script, design.table);
  const warnings: string[] = [];
  for (const column of design.columns.filter(({ name }) => !present.some((it) => it.name === name))) {
    await script.run(`alter table ${design.table} add column ${columnDefinitions([column])}`);
    await setDefault(script, design, column);
    warnings.push(`Column "${column.name}" was added.`);
  }
  for (const current of own ? present : []) {
    const wanted = design.columns.find(({ name }) => name === current.name);
    if (current.required === 't' && !wanted?.notNull)
      await attempt(script, alteration(design, current, 'drop not null'));
    const type = wanted ? widen(current.type, wanted.type) : current.type;
    if (type === current.type) continue;
    await retype(script, design, current, type);
    warnings.push(`Column "${current.name}" was changed from ${current.type} to ${type}.`);
  }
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
  return !(await attempt(script, alteration(design, column, `set default ${sql}`)));
}

async function retype(script: Script, design: TableDesign, column: Column, type: string): Promise<void> {
  const views = await viewsUsing(script, design.table, column.name);
  if (views !== undefined) {
    throw new Failure(
      `Column "${column.name}" of ${design.table} must change from ${column.type} to ${type}, but a view uses it: ` +
        `${views}. Drop the view, populate, and create it again.`,
    );
  }
  const change = `type ${type} using ${cast(quoteName(column.name), column.type, type, design.timezone)}`;
  if (!(await attempt(script, alteration(design, column, change)))) return;
  // The column's default does not fit the new type.
  await alter(script, design, column, 'drop default');
  await alter(script, design, column, change);
}

function alter(script: Script, design: TableDesign, column: Column, change: string): Promise<number> {
  return script.run(alteration(design, column, change));
}

function alteration({ table }: TableDesign, { name }: Column, change: string): string {
  return `alter table ${table} alter column ${quoteName(name)} ${change}`;
}
