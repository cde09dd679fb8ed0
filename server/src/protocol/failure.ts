/** A failure that the user can act on. Its message says what failed, on what, and what to do; it holds no secret. */
export class Failure extends Error {
  override name = 'Failure';
}

/** The command was called wrongly, which the command line answers with exit code 2. */
export class UsageFailure extends Failure {
  override name = 'UsageFailure';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
