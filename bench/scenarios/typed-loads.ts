import { join } from 'node:path';
import { runPyarrow } from '../../test/support/pyarrow';
import { fileLoad } from '../file-loads';

/** With pyarrow's defaults: Snappy, dictionaries, and row groups of about a million rows. */
const CSV_TO_PARQUET = `
from pyarrow import csv
types = {'account': pa.int32(), 'amount': pa.decimal128(12, 2), 'updated_at': pa.timestamp('us', 'UTC')}
options = csv.ConvertOptions(column_types=types, strings_can_be_null=True)
pq.write_table(csv.read_csv('events.csv', convert_options=options), 'drops/events.parquet')`;

export const parquetLoad = fileLoad({
  name: 'parquet-load',
  description: 'one Parquet file into an empty PostgreSQL database, with a key',
  goals: { ratio: 2, megabytes: 400 },
  deliver: ({ bench }) => runPyarrow(bench.folder, CSV_TO_PARQUET),
});

export const jsonLoad = fileLoad({
  name: 'jsonl-load',
  description: 'one JSON Lines file into an empty PostgreSQL database, with a key',
  goals: { ratio: 3, megabytes: 200 },
  deliver: ({ drops, copyTo }) => copyTo('select row_to_json(events) from events', join(drops, 'events.jsonl')),
});
