/**
 * A failure whose remedy is a command or an option has a code. The engine's message then gives only the cause: the
 * command line words the remedy as a flag, and the editor as a button.
 */
export type FailureDetail =
  /** The load would remove more rows than it may. */
  | { code: 'brake' }
  /** With `allowDeletes`, that load has to pass the brake too. */
  | { code: 'full-load-needed'; object: string; allowDeletes?: boolean }
  | { code: 'load-needed'; object: string }
  | { code: 'extract-needed'; source: string }
  | { code: 'log-setup-needed'; source: string }
  | { code: 'level-change-needed'; object: string; level: string }
  | { code: 'missing-parameter'; name: string }
  /** The user has to choose one of these values for an object's option. */
  | { code: 'option-needed'; option: string; values: string[] }
  /** The job removes or passes over data, and was not told that it may. */
  | { code: 'unconfirmed' }
  | { code: 'unconfirmed-merge'; losses: string[] }
  | { code: 'unconfirmed-overwrite'; tables: string[] };

/** A front end's sentence on the remedy for each code, or nothing where the message has it. */
export type Remedies = {
  [Code in FailureDetail['code']]: (detail: Extract<FailureDetail, { code: Code }>) => string | undefined;
};

/** A failure as plain data. */
export interface Explained {
  message: string;
  failure?: FailureDetail;
}

/** A failure that the user can act on. Its message says what failed, on what, and what to do; it holds no secret. */
export class Failure extends Error {
  override name = 'Failure';
  readonly detail: FailureDetail | undefined;

  constructor(message: string, options?: ErrorOptions & { detail?: FailureDetail }) {
    super(message, options);
    this.detail = options?.detail ?? detailOf(options?.cause);
  }
}

/** The command was called wrongly, which the command line answers with exit code 2. */
export class UsageFailure extends Failure {
  override name = 'UsageFailure';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function detailOf(error: unknown): FailureDetail | undefined {
  return error instanceof Failure ? error.detail : undefined;
}

export function explain(error: unknown): Explained {
  const failure = detailOf(error);
  return { message: messageOf(error), ...(failure && { failure }) };
}

export function withRemedy({ message, failure }: Explained, remedies: Remedies): string {
  const remedy = failure && (remedies[failure.code] as (detail: FailureDetail) => string | undefined)(failure);
  return remedy ? `${message} ${remedy}` : message;
}

/** A copy of a job's result or event, in which each text that has a code ends with its remedy. */
export function withRemedies<T>(value: T, remedies: Remedies): T {
  if (Array.isArray(value)) return value.map((item: unknown) => withRemedies(item, remedies)) as T;
  if (typeof value !== 'object' || value === null) return value;
  const parts = Object.entries(value).map(([key, part]) => [key, key === 'rows' ? part : withRemedies(part, remedies)]);
  const copy = Object.fromEntries(parts) as Partial<Explained> & { error?: string | null; warnings?: string[] };
  const told = (message: string): string => withRemedy({ message, failure: copy.failure }, remedies);
  if (copy.error) copy.error = told(copy.error);
  else if (copy.message) copy.message = told(copy.message);
  else if (copy.warnings?.[0]) copy.warnings[0] = told(copy.warnings[0]);
  return copy as T;
}
