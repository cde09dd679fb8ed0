/** How a query's rows leave a driver: a batch at a time, at the pace of whoever takes them. */
import type { Value } from './session';

export interface RowBatch {
  columns: string[];
  /** Each value as the database prints it. */
  rows: Value[][];
}

/** If it rejects, the query ends with that error. */
export type TakeRows = (batch: RowBatch) => Promise<void>;

const BATCH_CHARACTERS = 64 * 1024;
/** What a value weighs besides its text, so that empty ones fill a batch too. */
const VALUE_OVERHEAD = 16;

/** Rows that gather until there are enough to hand over. */
export class GatheredRows {
  private rows: Value[][] = [];
  private size = 0;

  get isFull(): boolean {
    return this.size >= BATCH_CHARACTERS;
  }

  add(row: Value[]): void {
    this.rows.push(row);
    this.size += row.reduce((sum, value) => sum + VALUE_OVERHEAD + (value?.length ?? 0), VALUE_OVERHEAD);
  }

  take(): Value[][] {
    const { rows } = this;
    [this.rows, this.size] = [[], 0];
    return rows;
  }
}

/** A statement whose rows arrive by themselves. */
export interface PushedRows<Result> {
  run(add: (row: Value[]) => void): Promise<Result>;
  /** Known from the first row on. */
  columns(): string[];
  pause(): void;
  resume(): void;
}

/** If `take` fails, the statement is left paused, and the caller has to close its connection. */
export async function pace<Result>(statement: PushedRows<Result>, take: TakeRows): Promise<Result> {
  const gathered = new GatheredRows();
  const state = { isRunning: true };
  let wake = (): void => undefined;
  const done = statement.run((row) => {
    gathered.add(row);
    if (!gathered.isFull) return;
    statement.pause();
    wake();
  });
  const settle = (): void => {
    state.isRunning = false;
    wake();
  };
  done.then(settle, settle);
  while (state.isRunning) {
    if (gathered.isFull) await take({ columns: statement.columns(), rows: gathered.take() });
    else {
      await new Promise<void>((resolve) => {
        wake = resolve;
        statement.resume();
      });
    }
  }
  statement.resume();
  const result = await done;
  await take({ columns: statement.columns(), rows: gathered.take() });
  return result;
}
