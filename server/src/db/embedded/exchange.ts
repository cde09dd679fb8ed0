/**
 * Talks to PGlite in PostgreSQL's wire protocol. Its own query methods turn values into numbers and dates, drop a
 * text's leading byte-order mark, and collect the whole of a COPY in memory.
 */
import { writeFileSync } from 'node:fs';
import type { PGlite } from '@electric-sql/pglite';
import { DatabaseError } from 'pg-protocol';
import type * as Messages from 'pg-protocol/dist/messages';
import { Parser } from 'pg-protocol/dist/parser';
import type { Answer } from '../pgsql/connection';
import type { Value } from '../session';

export const NO_ANSWER: Answer = { columns: [], rows: [], count: 0, command: '' };

/** Answers for the last statement. Rows copied to stdout are written to the file `descriptor`. */
export async function exchange(database: PGlite, messages: Buffer[], descriptor?: number): Promise<Answer> {
  const parser = new Parser();
  const listener = new Listener();
  await database.execProtocolRawStream(Buffer.concat(messages), {
    // PGlite swallows whatever is thrown here.
    onRawData(bytes) {
      try {
        parser.parse(Buffer.from(bytes), (message) => listener.hear(message));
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

class Listener {
  answer: Answer | undefined;
  error: Error | undefined;
  readonly copied: Buffer[] = [];
  private columns: string[] = [];
  private rows: Value[][] = [];

  hear(message: Messages.BackendMessage): void {
    if (message instanceof DatabaseError) this.error ??= message;
    switch (message.name) {
      case 'rowDescription':
        this.answer = undefined;
        this.columns = (message as Messages.RowDescriptionMessage).fields.map((field) => field.name);
        break;
      case 'dataRow':
        this.rows.push((message as Messages.DataRowMessage).fields as Value[]);
        break;
      case 'copyData':
        // The parser reuses its buffer, but not before the next bytes arrive.
        this.copied.push((message as Messages.CopyDataMessage).chunk);
        break;
      case 'commandComplete':
        this.complete((message as Messages.CommandCompleteMessage).text);
        break;
      case 'emptyQuery':
        this.answer = NO_ANSWER;
        break;
    }
  }

  private complete(tag: string): void {
    const count = Number(/\d+$/.exec(tag)?.[0] ?? this.rows.length);
    this.answer = { columns: this.columns, rows: this.rows, count, command: tag.split(' ')[0] ?? '' };
    [this.columns, this.rows] = [[], []];
  }
}
