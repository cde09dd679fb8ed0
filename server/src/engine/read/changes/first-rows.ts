/**
 * Some sources leave no sign when a table is emptied and filled again. A load remembers digests of the first rows,
 * and the next looks whether those have changed in a way that their watermarks do not account for.
 */
import { createHash } from 'node:crypto';
import type { Value } from '../../../db/common/session';
import type { Source } from '../../../db/common/source';
import type { TableState } from '../../state/tables';
import type { Script } from '../../target/script';
import type { LoadPlan } from '../plan';
import { readPage } from '../read-into';
import { startOfRead } from './watermarks';

const PAGE = { offset: 0, limit: 1000, characters: 500 };
const DIGEST_CHARACTERS = 6;

export interface FirstRow {
  /** A digest of the row's key, then one of the whole row. */
  digest: string;
  stamp: Value;
}

/** Call it before the read: rows that are replaced in between then show at the next load. */
export async function readFirstRows(source: Source, plan: LoadPlan): Promise<FirstRow[] | undefined> {
  const { object, columns, watermark } = plan;
  const { metadata } = object;
  if (!watermark || !plan.snapshot.live.get(metadata)?.refillsUnseen) return undefined;
  const fields = columns.map(({ field }) => field);
  const key = object.key.length > 0 ? object.key : (metadata.primaryKey ?? []);
  const rows = await readPage(source, plan, { ...PAGE, orderBy: metadata.primaryKey ?? [] });
  const stampAt = columns.indexOf(watermark.column);
  const keyAt = fields.flatMap(({ name }, index) => (key.includes(name) ? index : []));
  return rows.map((row) => ({
    digest: digestOf((keyAt.length > 0 ? keyAt : [stampAt]).map((index) => row[index])) + digestOf(row),
    stamp: row[stampAt] ?? null,
  }));
}

/**
 * Whether a row that this load would not read stands in the place of a remembered one, or of all of them. One that has
 * only come late is a matter for `lookback`.
 */
export async function wasRefilled(
  script: Script,
  plan: LoadPlan,
  state: TableState,
  rows: FirstRow[],
): Promise<boolean> {
  const before = new Set(state.lastLoad?.firstRows);
  if (before.size === 0 || state.watermark === null) return false;
  const now = new Set(rows.map(({ digest }) => digest));
  const gone = [...before].filter((digest) => !now.has(digest));
  const goneKeys = new Set(gone.map(keyOf));
  const suspects = rows.filter(
    ({ digest }) => !before.has(digest) && (gone.length === before.size || goneKeys.has(keyOf(digest))),
  );
  const from = suspects.length > 0 ? await startOfRead(script, plan, state.watermark) : undefined;
  if (from === undefined) return false;
  const type = plan.watermark?.column.field.targetType;
  const unread = await script.ask(
    `select 1 from json_array_elements_text($1) as stamp where stamp::${type} < $2::${type} limit 1`,
    [JSON.stringify(suspects.map(({ stamp }) => stamp)), from],
  );
  return unread !== undefined;
}

function keyOf(digest: string): string {
  return digest.slice(0, DIGEST_CHARACTERS);
}

function digestOf(values: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(values)).digest('base64').slice(0, DIGEST_CHARACTERS);
}
