/** Counts what advice needs in an object's first rows. No value leaves this file. */
import type { CatalogObject } from '../../../catalog/model/model';
import { wholeRows } from '../../../db/common/copy-text';
import { DatabaseFailure } from '../../../db/common/database-failure';
import type { ObjectName } from '../../../db/common/metadata';
import type { ReadRequest, Source } from '../../../db/common/source';
import { Failure } from '../../../protocol/failure';

/** A key is proved only by all the rows, so more are read for one. */
const MOST_ROWS = { forKeys: 1_000_000, forStamps: 100_000 };
/** Values that are cut can only seem to repeat, so no key is proposed wrongly. */
const CHARACTERS = 100;
const NULL = '\\N';

export interface Measures {
  rows: number;
  complete: boolean;
  nulls: Map<string, number>;
  /** The keys, of those asked about, that two rows share. */
  repeated: Set<string[]>;
}

export interface Questions {
  keys: string[][];
  stamps: string[];
}

/** The object's `where` is left out: a selective one could scan a whole table, and what holds for all rows holds for some. */
export async function measure(
  source: Source,
  object: CatalogObject,
  descendants: ObjectName[],
  { keys, stamps }: Questions,
  query?: string,
): Promise<Measures> {
  const wanted = new Set([...keys.flat(), ...stamps]);
  const fields = object.metadata.fields.filter(({ name }) => wanted.has(name));
  const most = keys.length > 0 ? MOST_ROWS.forKeys : MOST_ROWS.forStamps;
  const request: ReadRequest = {
    object: object.metadata,
    query,
    fields,
    descendants,
    options: object.options,
    timezone: object.source.timezone,
    page: { orderBy: [], offset: 0, limit: most + 1, characters: CHARACTERS },
    format: 'text',
  };
  const names = fields.map(({ name }) => name);
  return source.read(request, ({ data }) => tally(data, names, keys, most)).catch(withoutValues);
}

async function tally(data: AsyncIterable<Buffer>, names: string[], keys: string[][], most: number): Promise<Measures> {
  const measures: Measures = { rows: 0, complete: true, nulls: new Map(), repeated: new Set() };
  const unique = new Set(
    keys.map((key) => ({ key, places: key.map((name) => names.indexOf(name)), seen: new Set<string>() })),
  );
  for await (const chunk of wholeRows(data)) {
    for (const line of chunk.toString('latin1', 0, chunk.length - 1).split('\n')) {
      if (measures.rows === most) {
        measures.complete = false;
        continue;
      }
      measures.rows++;
      const values = line.split('\t');
      names.forEach((name, place) => {
        if (values[place] === NULL) measures.nulls.set(name, (measures.nulls.get(name) ?? 0) + 1);
      });
      for (const candidate of unique) {
        const parts = candidate.places.map((place) => values[place]);
        if (parts.includes(NULL)) continue;
        const { seen, key } = candidate;
        const before = seen.size;
        if (seen.add(parts.join('\t')).size > before) continue;
        measures.repeated.add(key);
        unique.delete(candidate);
      }
    }
  }
  return measures;
}

/** The message of a view that fails on a row can quote that row. Those about rights and names (42) and connections can't. */
function withoutValues(error: unknown): never {
  if (!(error instanceof DatabaseFailure) || /^(?:42|08|57)/.test(error.code ?? '')) throw error;
  const code = error.code === undefined ? '' : ` (${error.code})`;
  throw new Failure(`The source failed to read its rows${code}. A dry run of its load shows the source's message.`);
}
