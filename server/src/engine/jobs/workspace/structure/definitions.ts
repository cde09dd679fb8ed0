/** The checks and indexes that a sandbox table gets from a PostgreSQL source's own text for them. */
import { qualifiedName, quoteName } from '../../../../sql/quote';
import { tryAlterTable } from '../../../target/alter-table';
import { attempt, type Script } from '../../../target/script';
import type { TableDesign } from './design';
import { DEFINED_NAME, definedName } from './own-names';

const PRESENT = `select conname as name, true as is_constraint from pg_constraint where conrelid = $1::regclass
  union all select relname, false from pg_index join pg_class c on c.oid = indexrelid
  where indrelid = $1::regclass and not indisexclusion`;

async function presentDefinitions(
  script: Script,
  { table }: TableDesign,
): Promise<{ name: string; is_constraint: string }[]> {
  const { rows } = await script.session.query<{ name: string; is_constraint: string }>(PRESENT, [table]);
  return rows.filter(({ name }) => DEFINED_NAME.test(name));
}

/** They are out of the way while rows are written, so that none is rejected for them. */
export async function dropDefinitions(script: Script, design: TableDesign): Promise<void> {
  for (const { name, is_constraint: isConstraint } of await presentDefinitions(script, design)) {
    if (isConstraint === 't') await tryAlterTable(script, design.table, `drop constraint ${quoteName(name)}`);
    else await attempt(script, `drop index ${qualifiedName(design.schema, name)}`);
  }
}

/** Answers with a warning for each that the rows or the sandbox do not allow. */
export async function addDefinitions(script: Script, design: TableDesign): Promise<string[]> {
  const present = new Set((await presentDefinitions(script, design)).map(({ name }) => name));
  const warnings: string[] = [];
  for (const { kind, name, text } of design.definitions) {
    const own = definedName(design.name, name, text);
    if (present.has(own)) continue;
    const refusal = await (kind === 'constraint'
      ? tryAlterTable(script, design.table, `add constraint ${quoteName(own)} ${text}`)
      : attempt(script, `create ${kind} ${quoteName(own)} on ${design.table} ${text}`));
    if (refusal) warnings.push(`The ${kind} ${name} was left out. ${refusal.message}`);
  }
  return warnings;
}
