import { expandVariables, replaceVariables, variableValue, type Variables } from '../../common/variables';
import type { CatalogConnection, Endpoint, WrittenConnection } from '../../db/common/connector';
import { HIDDEN, parseServerUrl } from '../../db/common/server-url';
import { Failure } from '../../protocol/failure';
import { connectorFor, destinationProblem, findConnector } from './connection-text';

const STAND_IN = new RegExp(`${HIDDEN}(\\d+)${HIDDEN}`, 'g');

interface Surroundings {
  variables: Variables;
  /** The catalog's. */
  folder: string;
}

/** Fills in a connection's variables. `folder` is the catalog's. */
export function resolveEndpoint(name: string, text: string, variables: Variables, folder: string): Endpoint {
  return using(`connection "${name}"`, text, { variables, folder }, (written) => {
    const connector = connectorFor(written.text);
    return { kind: connector.kind, name, ...connector.resolve(written) };
  });
}

/** The file that `publish` is to write to a store, named by its address. Undefined for a path. */
export function resolveDestination(
  text: string,
  connections: ReadonlyMap<string, string>,
  surroundings: Surroundings,
): Endpoint | undefined {
  const what = 'the address to publish to';
  const problem = destinationProblem(text);
  if (problem) throw new Failure(`Can't use ${what}. ${problem}`);
  const connector = findConnector(text);
  if (!connector?.destination) return undefined;
  const { kind, destination } = connector;
  const known = [...connections].map(([name, written]): CatalogConnection => {
    const text = replaceVariables(written, (reference) => {
      try {
        return variableValue(reference, surroundings.variables, name);
      } catch {
        return HIDDEN;
      }
    });
    return { name, text: text.trim(), use: (read) => using(`connection "${name}"`, written, surroundings, read) };
  });
  const alike = known.filter((connection) => findConnector(connection.text) === connector);
  return using(what, text, surroundings, (written) => {
    const file = { kind, name: '', ...destination.resolve(written, alike) };
    return { ...file, name: destination.name(file) };
  });
}

function using<T>(what: string, text: string, around: Surroundings, read: (written: WrittenConnection) => T): T {
  const expanded = expandVariables(text, around.variables, what).trim();
  try {
    if (expanded.includes(HIDDEN)) throw new Failure('It holds a NUL character. Remove it.');
    const parts = urlParts(text.trim(), around.variables, what);
    const { variables, folder } = around;
    return read({
      text: expanded,
      parts,
      keywords: (syntax) => parseServerUrl(parts.url, syntax, parts.reveal),
      variables,
      folder,
    });
  } catch (error) {
    throw error instanceof Failure ? new Failure(`Can't use ${what}. ${error.message}`) : error;
  }
}

/** A variable that gives the scheme is URL text. Any other is one part's value, and needs no escaping. */
function urlParts(text: string, variables: Variables, what: string): WrittenConnection['parts'] {
  const values: string[] = [];
  const url = replaceVariables(text, (reference) => {
    const value = variableValue(reference, variables, what);
    const schemeIsKnown = expandVariables(text.slice(0, reference.start), variables, what).includes('://');
    return schemeIsKnown ? `${HIDDEN}${values.push(value) - 1}${HIDDEN}` : value.trim();
  });
  return { url, reveal: (part) => part.replace(STAND_IN, (_, index: string) => values[Number(index)] ?? '') };
}
