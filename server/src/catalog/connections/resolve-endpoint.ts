import { expandVariables, replaceVariables, variableValue, type Variables } from '../../common/variables';
import type { Endpoint } from '../../db/common/connector';
import { HIDDEN, parseServerUrl, type Keywords, type UrlSyntax } from '../../db/common/server-url';
import { Failure } from '../../protocol/failure';
import { connectorFor } from './connection-text';

const STAND_IN = new RegExp(`${HIDDEN}(\\d+)${HIDDEN}`, 'g');

/** Fills in a connection's variables. `folder` is the catalog's. */
export function resolveEndpoint(name: string, text: string, variables: Variables, folder: string): Endpoint {
  const what = `connection "${name}"`;
  const expanded = expandVariables(text, variables, what).trim();
  try {
    if (expanded.includes(HIDDEN)) throw new Failure('It holds a NUL character. Remove it.');
    const connector = connectorFor(expanded);
    const keywords = (syntax: UrlSyntax): Keywords => urlKeywords(text.trim(), syntax, variables, what);
    return { kind: connector.kind, name, ...connector.resolve({ text: expanded, keywords, variables, folder }) };
  } catch (error) {
    throw error instanceof Failure ? new Failure(`Can't use ${what}. ${error.message}`) : error;
  }
}

/** A variable that gives the scheme is URL text. Any other is one part's value, and needs no escaping. */
function urlKeywords(text: string, syntax: UrlSyntax, variables: Variables, what: string): Keywords {
  const values: string[] = [];
  const url = replaceVariables(text, (reference) => {
    const value = variableValue(reference, variables, what);
    const schemeIsKnown = expandVariables(text.slice(0, reference.start), variables, what).includes('://');
    return schemeIsKnown ? `${HIDDEN}${values.push(value) - 1}${HIDDEN}` : value.trim();
  });
  return parseServerUrl(url, syntax, (part) =>
    part.replace(STAND_IN, (_, index: string) => values[Number(index)] ?? ''),
  );
}
