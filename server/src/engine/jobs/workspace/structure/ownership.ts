import { Failure } from '../../../../protocol/failure';
import { quoteName, quoteText } from '../../../../sql/quote';
import { tryAlterTable } from '../../../target/alter-table';
import { attempt, type Script } from '../../../target/script';
import type { SandboxName, TableDesign } from './design';
import { ownName } from './own-names';

/** `confirmed` is someone else's table that was once overwritten with their consent. */
export type Ownership = 'created' | 'confirmed' | 'foreign';

/** A constraint that always holds. It goes with the table, so a later table of the same name starts unmarked. */
export function marker({ schema, name }: TableDesign, ownership: Ownership): string {
  return `constraint ${quoteName(markerName(schema, name, ownership))} check (true)`;
}

function markerName(schema: string, table: string, ownership: Ownership): string {
  return ownName(schema, [table], ownership);
}

export async function ownershipOf(script: Script, { schema, name, table }: SandboxName): Promise<Ownership> {
  for (const ownership of ['created', 'confirmed'] as const) {
    const sql = 'select from pg_constraint where conrelid = $1::regclass and conname = $2';
    if (await script.ask(sql, [table, markerName(schema, name, ownership)])) return ownership;
  }
  return 'foreign';
}

/** What `writeNote` left with a table, which need not exist. */
export async function readNote(script: Script, { schema, name }: SandboxName): Promise<string | undefined> {
  const found = await script.ask(
    `select obj_description(k.oid, 'pg_constraint') as note
     from pg_constraint k join pg_class c on c.oid = k.conrelid join pg_namespace n on n.oid = c.relnamespace
     where n.nspname = $1 and c.relname = $2 and k.conname in ($3, $4)`,
    [schema, name, markerName(schema, name, 'created'), markerName(schema, name, 'confirmed')],
  );
  return found?.note ?? undefined;
}

/** The note is the marker's comment, so a table that Tidemark could not mark gets none. */
export async function writeNote(script: Script, sandbox: SandboxName, note: string): Promise<void> {
  const ownership = await ownershipOf(script, sandbox);
  if (ownership === 'foreign') return;
  const constraint = quoteName(markerName(sandbox.schema, sandbox.name, ownership));
  await attempt(script, `comment on constraint ${constraint} on ${sandbox.table} is ${quoteText(note)}`);
}

export async function confirmOverwrite(script: Script, foreign: TableDesign[], yes: boolean): Promise<void> {
  if (foreign.length > 0 && !yes) {
    const tables = foreign.map(({ schema, name }) => `${schema}.${name}`);
    throw new Failure(`Tidemark did not create ${tables.join(', ')}, and an overwrite deletes every row there.`, {
      detail: { code: 'unconfirmed-overwrite', tables },
    });
  }
  // A login that does not own the table cannot mark it, and is then asked each time.
  for (const design of foreign) {
    await tryAlterTable(script, design.table, `add ${marker(design, 'confirmed')} not valid`);
  }
}
