import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Database } from '../../test/support/postgres';
import { workbook } from '../../test/support/workbook';
import { fileLoad } from '../file-loads';

const HEADINGS = ['id', 'account', 'kind', 'email', 'note', 'amount', 'settled', 'due', 'updated_at'];
/** A workbook has no zones, and no microseconds. */
const STAMP = `date_trunc('second', updated_at::timestamp)`;
const CHECKSUM = `select count(*), sum(hashtextextended(
  (id, account, kind, email, note, amount::numeric(12, 2), settled, due, ${STAMP})::text, 0)) from`;
const ROWS_AT_ONCE = 20_000;

export const excelLoad = fileLoad({
  name: 'excel-load',
  description: 'one sheet with shared strings into an empty PostgreSQL database, against the same rows as CSV',
  goals: { ratio: 8, megabytes: 200 },
  object: 'book.events',
  coarsen: `update events set updated_at = ${STAMP}`,
  checksum: (database, table) => database.query(`${CHECKSUM} ${table}`),
  deliver: async ({ bench, source, drops }) =>
    writeFileSync(join(drops, 'book.xlsx'), await eventsWorkbook(source, bench.rows)),
});

/** Spelt as Excel spells it. */
async function eventsWorkbook(source: Database, count: number): Promise<Buffer> {
  const strings = new Map<string, number>();
  const shared = (text: string): number => strings.get(text) ?? strings.set(text, strings.size).size - 1;
  const kinds = ['', '', ' t="s"', ' t="s"', ' t="s"', '', ' t="b"', ' s="1"', ' s="2"'];
  let line = 0;
  const row = (values: (string | null)[]): string => {
    line++;
    const cells = values.map((value, at) => {
      const kind = line === 1 ? ' t="s"' : kinds[at];
      if (value === null) return '';
      return `<c r="${'ABCDEFGHI'[at]}${line}"${kind}><v>${kind === ' t="s"' ? shared(value) : value}</v></c>`;
    });
    return `<row r="${line}" spans="1:9">${cells.join('')}</row>`;
  };
  const events = [Buffer.from(row(HEADINGS))];
  for (let from = 0; from < count; from += ROWS_AT_ONCE) {
    const found = await source.query(`
      select id::text, account::text, kind, email, note, amount::float8::text, settled::int::text,
        (due - date '1899-12-30')::text as due,
        (extract(epoch from updated_at::timestamp)::float8 / 86400 + 25569)::text as updated_at
      from events e where e.id > ${from} and e.id <= ${from + ROWS_AT_ONCE} order by e.id`);
    events.push(Buffer.from(found.map((it) => row(it)).join('')));
  }
  return workbook({ sheets: { events }, strings: [...strings.keys()].map((it) => `<t>${it}</t>`), formats: [14, 22] });
}
