/** A query can show a disabled or masked field under another name. Its text tells which of its fields would. */
import { groupBy } from '../../common/group-by';
import { sameName, type FieldOrigin, type KnownTable } from '../../sql/name-scopes';
import { readQuery } from '../../sql/read-names';
import { ticked } from '../diagnostics/wording';
import { entryName } from '../metadata/names';
import { hides } from '../model/masks';
import type { CatalogField, CatalogObject } from '../model/model';
import type { Origin } from '../model/origins';
import { resolveFields } from './resolve-fields';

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
  const stored = peers.filter(({ metadata }) => metadata.kind !== 'query');
  const byName = groupBy(stored, ({ metadata }) => metadata.name.toLowerCase());
  const fields = new Map<KnownTable, CatalogField[]>();
  const find = (name: string, schema?: string): KnownTable[] =>
    (byName.get(name.toLowerCase()) ?? []).flatMap(({ metadata, origins, fields: own }) => {
      if (schema !== undefined && !sameName(schema, metadata.schema)) return [];
      fields.set(metadata, origins.layers.length > 0 ? own : [...own, ...resolveFields(metadata.fields, defaults)]);
      return metadata;
    });
  const hiddenAt = ({ table, field }: FieldOrigin): CatalogField | undefined =>
    fields.get(table)?.find((it) => it.metadata.name === field && (!it.enabled || hides(it.mask)));

  const { columns, shared = [] } = readQuery(query.text, { dialect: query.dialect, find }).result;
  const unmatched = columns.filter(({ name }) => !object.fields.some((it) => sameName(name, it.metadata.name)));
  const isInOrder =
    columns.length === object.fields.length &&
    columns.every(({ name }, at) => name === undefined || sameName(name, object.fields[at]?.metadata.name));
  return object.fields.flatMap(({ enabled, mask, metadata: { name } }, at) => {
    if (!enabled || mask) return [];
    const named = isInOrder ? columns.slice(at, at + 1) : columns.filter((column) => sameName(column.name, name));
    const origin = [...(named.length > 0 ? named : unmatched).flatMap((it) => it.origins), ...shared].find(hiddenAt);
    const hidden = origin && hiddenAt(origin);
    if (!hidden) return [];
    const from = ticked(`${entryName(origin.table)}.${origin.field}`);
    const message = `Field ${ticked(name)} of the query ${object.metadata.name} is made from ${from}, which is ${hidden.enabled ? 'masked' : 'disabled'}. Leave it out, or give it a \`mask\` of its own: \`none\` if it gives nothing away.`;
    return { field: name, hidden, message };
  });
}
