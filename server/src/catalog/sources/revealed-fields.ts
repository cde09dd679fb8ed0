/** A query can show a disabled or masked field under another name. Its text and its traces tell which of its fields would. */
import type { Filter } from '../../sql/filter';
import { fieldsIn, findField } from '../../sql/find-field';
import { isUntraced, sameName, type KnownTable } from '../../sql/name-scopes';
import { namesIn } from '../../sql/parse-query';
import { readFilter, readQuery } from '../../sql/read-names';
import { PARTITION } from '../../sql/sql-words';
import { originsOfFields } from '../../sql/trace-query';
import { ticked } from '../diagnostics/wording';
import { entryName } from '../metadata/names';
import type { CatalogField, CatalogObject } from '../model/model';
import type { Origin } from '../model/origins';
import { HiddenFields, isHidden } from './hidden-fields';

export interface Revealed {
  field: string;
  /** The field that it would show. */
  hidden: CatalogField;
  message: string;
}

/** `peers` are the source's objects. One that no entry matches is held to the `fields` of the source's `defaults`. */
export function revealedFields(object: CatalogObject, peers: CatalogObject[], defaults: Origin[] = []): Revealed[] {
  const { query } = object;
  if (!query) return [];
  const all = new HiddenFields(peers, defaults);
  const { result } = readQuery(query.text, { dialect: query.dialect, find: all.find });
  const written = originsOfFields(
    result,
    object.fields.map(({ metadata }) => metadata.name),
  );
  return object.fields.flatMap(({ enabled, mask, metadata: { name } }, at) => {
    if (!enabled || mask) return [];
    const trace = object.metadata.query?.traces?.find(({ field }) => field === name);
    const own = written[at] ?? [];
    const behindViews = (trace?.from ?? []).map(({ field, ...table }) => ({ table: { ...table, fields: [] }, field }));
    const direct = own.map((origin) => all.behind(origin)).find(Boolean);
    const traced = direct ?? behindViews.map((origin) => all.behind(origin)).find(Boolean);
    const hidden = traced ?? (own.some(isUntraced) || trace?.untraced !== undefined ? all.any() : undefined);
    if (!hidden) return [];
    const from = `${ticked(`${entryName(hidden.object.metadata)}.${hidden.field.metadata.name}`)}, which is ${hidden.field.enabled ? 'masked' : 'disabled'}`;
    const cause = traced
      ? `is made${direct ? '' : ', through a view,'} from ${from}`
      : `can't be traced to the source's fields${trace?.untraced ? ` (${trace.untraced})` : ''}, and so could show ${from}`;
    const message = `Field ${ticked(name)} of the query ${object.metadata.name} ${cause}. Leave it out, or give it a \`mask\` of its own: \`none\` if it gives nothing away.`;
    return { field: name, hidden: hidden.field, message };
  });
}

/** In SQLite, `x in t` reads a table too. */
export function hasSubquery({ text }: Filter): boolean {
  return /\b(select|table|values|in\b(?!\s*\())\b/i.test(text);
}

/** Whether a filter reads a disabled or masked one of its object's `fields`, or may. */
export function filterReadsHidden(filter: Filter, fields: CatalogField[]): boolean {
  if (!fields.some(isHidden)) return false;
  const names = fields.map(({ metadata }) => metadata.name);
  const shown = new Set<string | undefined>(fields.filter((it) => !isHidden(it)).map(({ metadata }) => metadata.name));
  // A name that is no field can be the whole row. A filter that is only loosely parsed lists only some of its fields.
  const hidden = names.filter((name) => !shown.has(name));
  return (
    hasSubquery(filter) ||
    /\.\s*[*']|rowid|\boid\b/i.test(filter.text) ||
    fieldsIn(filter, names).some((reference) => !shown.has(findField(reference, names))) ||
    namesIn(filter.text, filter.dialect).all.some((word) => hidden.some((name) => sameName(name, word)))
  );
}

/** Whether these queries or subqueries read a table that has a disabled or masked field, or may. */
export function readsHidden(texts: Filter[], peers: CatalogObject[], defaults: Origin[]): boolean {
  const all = new HiddenFields(peers, defaults);
  const calling = peers.filter(({ metadata }) => metadata.query?.callsFunctions);
  if (calling.some(({ query }) => texts.some(({ text }) => text === query?.text)) && all.any()) return true;
  const tables = texts
    .flatMap(({ text, dialect }) => readFilter(`(${text}\n)`, [], { dialect, find: all.find }))
    .filter(({ role }) => role === 'table');
  const plain = new Set<KnownTable>(peers.map(({ metadata }) => metadata).filter(({ kind }) => kind === 'table'));
  return tables.some(({ name, unknown }) => {
    const found = [name, PARTITION.exec(name)?.[1] ?? name].map((it) => all.find(it)).find((it) => it.length > 0) ?? [];
    if (unknown || found.some((table) => !plain.has(table))) return all.any() !== undefined;
    return found.some((table) => table.fields.some((it) => all.behind({ table, field: it.name })));
  });
}
