import { sqlSyntax, type FilterProblem } from './filter';
import type { Token } from './token-patterns';
import { isToken } from './tokens';

/** A `$` that starts no parameter. */
export function misspeltParameter(code: Token[]): FilterProblem | undefined {
  const index = code.findIndex((token) => isToken(token, '$'));
  const [dollar, next] = [code[index], code[index + 1]];
  if (!dollar) return undefined;
  const message = isToken(next, '{')
    ? 'A filter can\'t hold ${NAME}. Give the variable to a parameter under "parameters", and write $name here.'
    : 'A parameter needs a name that starts with a letter, as in $since.';
  const end = next?.start === dollar.end ? next.end : dollar.end;
  return sqlSyntax({ start: dollar.start, end }, message);
}
