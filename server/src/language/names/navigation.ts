import type { Place } from '../../catalog/diagnostics/diagnostic';
import type { Catalog } from '../../catalog/model/model';
import type { Cursor } from '../sites';
import { occurrenceAt, occurrencesOf, type Occurrence } from './occurrences';

/** Several, where files each give a part of it. */
export function definitions(catalog: Catalog, cursor: Cursor): Place[] {
  return declaredAt(catalog, cursor).flatMap(({ role, place }) => (role === 'declaration' ? place : []));
}

export function references(catalog: Catalog, cursor: Cursor, withDeclarations: boolean): Place[] {
  return declaredAt(catalog, cursor).flatMap(({ role, place }) =>
    withDeclarations || role !== 'declaration' ? place : [],
  );
}

/** Objects and fields are named too, but it is the database that declares them. */
function declaredAt(catalog: Catalog, cursor: Cursor): Occurrence[] {
  const at = occurrenceAt(catalog, cursor);
  const all = at ? occurrencesOf(catalog, at) : [];
  return at?.kind === 'parameter' || all.some(({ role }) => role === 'declaration') ? all : [];
}
