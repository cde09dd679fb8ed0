/** `${NAME}` and `${NAME:-default}` in connections and parameters. */
import { Failure } from '../protocol/failure';

export interface Variables {
  (name: string): string | undefined;
  /** Where one that is missing belongs. By default `.env`. */
  file?: string;
}

export interface VariableReference {
  /** The whole of `${...}`. */
  written: string;
  name: string;
  fallback?: string;
  start: number;
}

const REFERENCE = /\$\{([A-Za-z_]\w*)(?::-((?:(?!\$\{)[^}])*))?\}/g;

export function replaceVariables(text: string, replacement: (reference: VariableReference) => string): string {
  return text.replace(REFERENCE, (written: string, name: string, fallback: string | undefined, start: number) =>
    replacement({ written, name, fallback, start }),
  );
}

/** Each name once, in order of first use. */
export function variableNames(text: string): string[] {
  return [...new Set([...text.matchAll(REFERENCE)].flatMap((match) => match[1] ?? []))];
}

/** Never quotes the text, which may be a password. */
export function variableProblem(text: string): string | undefined {
  if (!replaceVariables(text, () => ' ').includes('${')) return undefined;
  return 'A "${" starts no valid variable. Write ${NAME} or ${NAME:-default}, with letters, digits and _ in the name and no variable in the default.';
}

/** `what` names the place of use for a message: `connection "shop"`. As in a shell, a default also replaces empty text. */
export function variableValue({ name, fallback }: VariableReference, variables: Variables, what: string): string {
  const value = variables(name);
  if (fallback !== undefined && !value) return fallback;
  if (value !== undefined) return value;
  throw new Failure(
    `The variable ${name} is not set, and ${what} needs it. Set it in the environment, or add a line ${name}=... to the ${variables.file ?? '.env'} file beside the catalog.`,
  );
}

/** A value is used as it is: a `${` inside it is not expanded again. */
export function expandVariables(text: string, variables: Variables, what: string): string {
  const problem = variableProblem(text);
  if (problem) throw new Failure(`Can't read ${what}. ${problem}`);
  return replaceVariables(text, (reference) => variableValue(reference, variables, what));
}
