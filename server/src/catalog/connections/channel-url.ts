/** The URLs of notifications and of OpenLineage. They are secrets, so no message quotes one. */
import { expandVariables, replaceVariables, variableValue, type Variables } from '../../common/variables';
import { Failure } from '../../protocol/failure';

export type Scheme = 'http' | 'smtp';

export function channelUrlProblem(text: string, scheme: Scheme): string | undefined {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.hostname && [`${scheme}:`, `${scheme}s:`].includes(url.protocol)) return undefined;
  return `It must be a URL that starts with ${scheme}:// or ${scheme}s://.`;
}

/** Undefined for an empty one, which turns the channel off. A variable in the login needs no escaping. */
export function resolveChannelUrl(text: string, scheme: Scheme, variables: Variables, what: string): URL | undefined {
  if (expandVariables(text, variables, what).trim() === '') return undefined;
  const filled = replaceVariables(text, (reference) => {
    const value = variableValue(reference, variables, what);
    const inLogin = /:\/\/[^/]*$/.test(text.slice(0, reference.start)) && /^[^/]*@/.test(text.slice(reference.start));
    return inLogin ? encodeURIComponent(value) : value;
  }).trim();
  const problem = channelUrlProblem(filled, scheme);
  if (problem) throw new Failure(`Can't use the address of ${what}. ${problem}`);
  return new URL(filled);
}
