/** Statements and answers in PostgreSQL's wire protocol, for a database that is not reached through a socket. */
import { DatabaseError, serialize } from 'pg-protocol';
import type * as Messages from 'pg-protocol/dist/messages';
import { Parser } from 'pg-protocol/dist/parser';
import { GatheredRows, type RowBatch } from '../../common/query-rows';
import type { Value } from '../../common/session';
import { columnsOf, type Answer } from './connection';

export const NO_ANSWER: Answer = { columns: [], rows: [], count: 0, command: '' };

export function oneStatement(sql: string, parameters: Value[]): Buffer {
  return Buffer.concat([
    serialize.parse({ text: sql }),
    serialize.bind({ values: parameters }),
    serialize.describe({ type: 'P' }),
    serialize.execute(),
    serialize.sync(),
  ]);
}

export function anyStatements(sql: string): Buffer {
  return serialize.query(sql);
}

/** Collects what PostgreSQL sends back; `answer` is that of the last statement. */
export class Listener {
  answer: Answer | undefined;
  error: Error | undefined;
  readonly copied: Buffer[] = [];
  private fields: Messages.Field[] = [];
  private readonly rows = new GatheredRows();
  private rowCount = 0;
  private readonly parser = new Parser();

  /** `overflow` is given the rows whenever many have gathered, so that `answer` has only the last. */
  constructor(readonly overflow?: (batch: RowBatch) => void) {}

  receive(bytes: Buffer): void {
    this.parser.parse(bytes, (message) => this.hear(message));
  }

  private hear(message: Messages.BackendMessage): void {
    if (message instanceof DatabaseError) this.error ??= message;
    switch (message.name) {
      case 'rowDescription':
        this.answer = undefined;
        this.fields = (message as Messages.RowDescriptionMessage).fields;
        break;
      case 'dataRow':
        this.rows.add((message as Messages.DataRowMessage).fields as Value[]);
        this.rowCount++;
        if (this.overflow && this.rows.isFull) this.overflow({ ...columnsOf(this.fields), rows: this.rows.take() });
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
    const count = Number(/\d+$/.exec(tag)?.[0] ?? this.rowCount);
    this.answer = { ...columnsOf(this.fields), rows: this.rows.take(), count, command: tag.split(' ')[0] ?? '' };
    [this.fields, this.rowCount] = [[], 0];
  }
}
