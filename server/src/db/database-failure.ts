import { Failure } from '../protocol/failure';

/**
 * What became of the connection: it was never made, it was lost, or it was lost after COMMIT had been sent, so that
 * the transaction may have committed.
 */
export type Breakdown = 'unreached' | 'lost' | 'in-doubt';

/** A database refused a statement or the connection. The message names the connection, the cause and a remedy. */
export class DatabaseFailure extends Failure {
  override name = 'DatabaseFailure';
  readonly breakdown: Breakdown | undefined;

  constructor(
    message: string,
    /** The SQLSTATE, or the system's error code where no server answered. */
    readonly code: string | undefined,
    options?: ErrorOptions & { breakdown?: Breakdown },
  ) {
    super(message, options);
    this.breakdown = options?.breakdown;
  }
}

export function breakdownOf(error: unknown): Breakdown | undefined {
  return error instanceof DatabaseFailure ? error.breakdown : undefined;
}
