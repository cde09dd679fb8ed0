import type { LogPosition } from '../common/change-log';
import type { Place } from './log-place';

/** A file's name comes again after a reset of the log, but not with the same time of creation. */
export interface Mark extends Place {
  /** In seconds, by the server's clock. */
  created: number;
}

export interface Position {
  /** The source's identity. */
  source: string;
  at: Mark;
  /** Where the XA transactions begin that are logged before `at`, and had not ended by then. */
  prepared: Mark[];
}

export function positionText(position: Position): LogPosition {
  return JSON.stringify(position);
}

/** Undefined for one of another source. */
export function positionIn(text: LogPosition, source: string): Position | undefined {
  try {
    const position = JSON.parse(text) as Position;
    return position.source === source ? position : undefined;
  } catch {
    return undefined;
  }
}
