/** What passes between the main thread and the worker that runs PGlite. Replies come in the order of the requests. */
import type { Value } from '../../common/session';
import type { Answer } from '../common/connection';
import type { ReportedError } from '../../common/connection-failures';
import type { RowOutlet } from './row-channel';

export type Request =
  /** Without `folder`, the database lives in memory. */
  | { type: 'open'; folder?: string; create: boolean }
  | { type: 'run'; sql: string; parameters: Value[] }
  /** The answer has only the last of the rows. The others go to `outlet`, or nowhere. */
  | { type: 'stream'; sql: string; outlet?: RowOutlet }
  | { type: 'runAll'; sql: string }
  /** `sql` reads `rows` from /dev/blob. */
  | { type: 'copyIn'; sql: string; rows: Uint8Array }
  /** `sql` copies to stdout, which is written to the open file `descriptor`. */
  | { type: 'copyOut'; sql: string; descriptor: number }
  | { type: 'close' };

export type Reply = ({ answer: Answer } | { error: ReportedError }) & { inTransaction: boolean };
