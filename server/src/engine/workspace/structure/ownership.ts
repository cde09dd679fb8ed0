import { Failure } from '../../../protocol/failure';
import { quoteName } from '../../../sql/quote';
import type { Script } from '../../load/script';
import { attempt } from './attempt';
import type { TableDesign } from './design';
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

export async function ownershipOf(script: Script, { schema, name, table }: TableDesign): Promise<Ownership> {
  for (const ownership of ['created', 'confirmed'] as const) {
    const sql = 'select from pg_constraint where conrelid = $1::regclass and conname = $2';
    if (await script.ask(sql, [table, markerName(schema, name, ownership)])) return ownership;
  }
  return 'foreign';
}

export async function confirmOverwrite(script: Script, foreign: TableDesign[], yes: boolean): Promise<void> {
  if (foreign.length > 0 && !yes) {
    const names = foreign.map(({ schema, name }) => `${schema}.${name}`).join(', ');
    throw new Failure(
      `Tidemark did not create ${names}, and an overwrite deletes every row there. Run it once with --yes to allow that.`,
    );
  }
  // A login that does not own the table cannot mark it, and is then asked each time.
  for (const design of foreign) {
    await attempt(script, `alter table ${design.table} add ${marker(design, 'confirmed')} not valid`);
  }
}
