/**
 * Has zongji ask for the log and decode its events, over a connection of ours. It would open two of its own, without
 * our rules for TLS and logins, and would push events with no regard for how fast they are taken.
 */
import { once } from 'node:events';
import type { AnyBinlogEvent } from '@vlasky/zongji' with { 'resolution-mode': 'import' };
import type { Command, Connection, RowPacket } from './connection';
import type { Place } from './log-place';

export type Decoded = AnyBinlogEvent;
/** Takes an event without its checksum. */
export type Decode = (event: Buffer) => Decoded;

interface Dump extends Command {
  binlogData(packet: RowPacket & { isError(): boolean }, connection: unknown): unknown;
}

type DumpClass = new (take: (error: Error | undefined, event: Decoded) => void) => Dump;

/** A server evicts an earlier reader with the same id, unless that is 0. zongji would take the number 0 for "none". */
const NO_SERVER_ID = '0' as unknown as number;
const LENGTH_AT = 9;
const never = (): boolean => false;

export async function asReplica(connection: Connection, from: Place): Promise<{ dump: Command; decode: Decode }> {
  const { ZongJi } = await import('./zongji.js');
  // Each file says whether its events have checksums, where zongji would go by today's setting.
  await connection.run("set @master_binlog_checksum = 'NONE', @source_binlog_checksum = 'NONE'");
  const line = {
    addCommand: () => undefined,
    query(sql: string, answer: (error: unknown, rows?: unknown[]) => void): void {
      if (sql.includes('binlog_checksum')) answer(null, [{ checksum: 'NONE' }]);
      else connection.run(sql).then((rows) => answer(null, rows), answer);
    },
  };
  const zongji = Object.assign(new ZongJi({}), { connection: line, ctrlConnection: line });
  zongji.start({ serverId: NO_SERVER_ID, filename: from.file, position: from.offset, nonBlock: true });
  await once(zongji, 'ready');

  let decoded: Decoded;
  const dump = new (zongji as unknown as { BinlogClass: DumpClass }).BinlogClass((error, event) => {
    if (error) throw error;
    decoded = event;
  });
  const decode: Decode = (event) => {
    const buffer = Buffer.concat([Buffer.of(0), event]);
    buffer.writeUInt32LE(event.length, 1 + LENGTH_AT);
    dump.binlogData({ buffer, offset: 0, end: buffer.length, isEOF: never, isError: never }, undefined);
    return decoded;
  };
  return { dump, decode };
}
