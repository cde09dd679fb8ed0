/** A transaction is logged before it is visible, and with a semi-synchronous replica long before. */
import type { Querier } from './querier';
import { BEGIN_SNAPSHOT } from './prepare-read';
import type { Place } from './log-place';
import { logStatus, named, type LogServer } from './log-server';
import { xidOf } from './log-statements';

export interface Horizon {
  /** Every change that is visible is before it. */
  end: Place;
  /** No transaction before `end` is under way. If one may be, the rest tells which. */
  isQuiet: boolean;
  /** At most this many of the last transactions before `end` have no id and are not yet visible. */
  unfinished: number;
  isExecuted(gtid: string): boolean;
  /** The XA transactions that are still prepared, though MariaDB may have logged their commit. */
  prepared: Set<string>;
}

export function horizonOf(session: Querier, server: LogServer): Promise<Horizon> {
  return server.isMariaDb ? mariaDbHorizon(session) : mysqlHorizon(session);
}

async function mariaDbHorizon(session: Querier): Promise<Horizon> {
  await session.run(BEGIN_SNAPSHOT);
  const status = await named(session, 'status', ['binlog_snapshot_file', 'binlog_snapshot_position']).finally(() =>
    session.run('rollback'),
  );
  const { rows } = await session.answer('xa recover');
  const xids = rows.map(([format, length, , data]) => {
    const [bytes, split] = [data ?? Buffer.of(), Number(length?.toString())];
    return xidOf(Number(format?.toString()), bytes.subarray(0, split), bytes.subarray(split));
  });
  return {
    end: { file: status.get('binlog_snapshot_file') ?? '', offset: Number(status.get('binlog_snapshot_position')) },
    isQuiet: xids.length === 0,
    unfinished: 0,
    isExecuted: () => true,
    prepared: new Set(xids),
  };
}

/**
 * From being logged until it is visible, a transaction owns its GTID. With `gtid_mode=OFF` it is counted as an ongoing
 * anonymous one instead; and since commits keep the log's order, those are the last in the log.
 */
async function mysqlHorizon(session: Querier): Promise<Horizon> {
  const { file, offset } = await logStatus(session);
  const counter = 'ongoing_anonymous_transaction_count';
  const unfinished = Number((await named(session, 'global status', [counter])).get(counter));
  const owned = await session.value('select @@global.gtid_owned');
  const executed = await session.value('select @@global.gtid_executed');
  return {
    end: { file, offset },
    isQuiet: unfinished === 0 && owned === '',
    unfinished,
    isExecuted: memberOf(executed),
    prepared: new Set(),
  };
}

/** `set` is as in `uuid:1-5:7:tag:1-2,uuid:3`. */
function memberOf(set: string): (gtid: string) => boolean {
  const ranges = new Map<string, bigint[][]>();
  for (const [uuid = '', ...parts] of set.split(',').map((entry) => entry.trim().split(':'))) {
    let source = uuid;
    for (const part of parts) {
      if (!/^\d/.test(part)) source = `${uuid}:${part}`;
      else
        ranges
          .set(source, ranges.get(source) ?? [])
          .get(source)
          ?.push(part.split('-').map(BigInt));
    }
  }
  return (gtid) => {
    const split = gtid.lastIndexOf(':');
    const number = BigInt(gtid.slice(split + 1));
    return (ranges.get(gtid.slice(0, split)) ?? []).some(([low = 0n, high = low]) => low <= number && number <= high);
  };
}
