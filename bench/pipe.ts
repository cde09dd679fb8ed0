import type { Database } from '../test/support/postgres';
import { EVENTS_COLUMNS } from './events-table';
import { secondsOf, startPsql, succeeded } from './processes';
import type { Bench, Measurement } from './scenario';

/** The yardstick: `psql` piping binary COPY into `psql`, which then adds the primary key. */
export async function runPipe(bench: Bench, source: Database, target: Database): Promise<Measurement> {
  const write = [
    `create table events (${EVENTS_COLUMNS})`,
    'copy events from stdin (format binary)',
    'alter table events add primary key (id)',
  ];
  const seconds = await secondsOf(() => {
    const writer = startPsql(bench, target, write, ['pipe', 'ignore', 'pipe']);
    // The reader gets the writer's own input, so no byte passes through this process.
    const reader = startPsql(
      bench,
      source,
      ['copy events to stdout (format binary)'],
      ['ignore', writer.stdin, 'pipe'],
    );
    writer.stdin?.destroy();
    return Promise.all([reader, writer].map(succeeded));
  });
  return { seconds };
}
