import { StringDecoder } from 'node:string_decoder';
import type { Session } from '../../db/session';
import { Spool } from '../load/spool';

/** Reads a query to its end before `consume` gets its rows as COPY text, so that the same session can write them. */
export async function withSpooledRows<T>(
  read: (write: Parameters<Session['copyOut']>[2]) => Promise<number>,
  consume: (data: AsyncIterable<Buffer>, rows: number) => Promise<T>,
): Promise<T> {
  const spool = new Spool();
  const decoder = new StringDecoder();
  try {
    const rows = await read((chunk) => Promise.resolve(spool.write(decoder.write(chunk))));
    return await consume(spool.read(), rows);
  } finally {
    spool.discard();
  }
}
