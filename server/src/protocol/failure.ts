/** A failure that the user can act on. Its message says what failed, on what, and what to do; it holds no secret. */
export class Failure extends Error {
  override name = 'Failure';
}

/** The command was called wrongly, which the command line answers with exit code 2. */
export class UsageFailure extends Failure {
  override name = 'UsageFailure';
}

/** The values of one of an object's `options`, of which the user has to choose. */
export interface OptionChoices {
  option: string;
  values: string[];
}

/** A failure that setting an option mends. The editor offers its choices as buttons. */
export class OptionFailure extends Failure {
  override name = 'OptionFailure';

  constructor(
    message: string,
    readonly choices: OptionChoices,
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
