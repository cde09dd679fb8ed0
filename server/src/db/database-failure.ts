import { Failure } from '../protocol/failure';

/** A database refused a statement or the connection. The message names the connection, the cause and a remedy. */
export class DatabaseFailure extends Failure {
  override name = 'DatabaseFailure';

  constructor(
    message: string,
    /** The SQLSTATE, or the system's error code where no server answered. */
    readonly code: string | undefined,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}
