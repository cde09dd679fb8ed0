/**
 * Talks to PGlite in PostgreSQL's wire protocol. Its own query methods turn values into numbers and dates, drop a
 * text's leading byte-order mark, and collect the whole of a COPY in memory.
 */
import { writeFileSync } from 'node:fs';
import type { PGlite } from '@electric-sql/pglite';
import type { Answer } from '../common/connection';
import { Listener } from '../common/wire';

interface Outlets {
  /** The file that rows copied to stdout are written to. */
  descriptor?: number;
  overflow?: Listener['overflow'];
}

/** Answers for the last statement. */
export async function exchange(
  database: PGlite,
  message: Buffer,
  { descriptor, overflow }: Outlets = {},
): Promise<Answer> {
  const listener = new Listener(overflow);
  await database.execProtocolRawStream(message, {
    // PGlite swallows whatever is thrown here.
    onRawData(bytes) {
      try {
        listener.receive(Buffer.from(bytes));
        const copied = listener.copied.splice(0);
        if (descriptor !== undefined && !listener.error) writeFileSync(descriptor, Buffer.concat(copied));
      } catch (error) {
        listener.error ??= error as Error;
      }
    },
  });
  if (listener.error) throw listener.error;
  if (!listener.answer) throw new Error('the embedded database gave up on the statement; it may be out of memory');
  return listener.answer;
}
