/** Which of a source's fields a text of SQL must not show. */
import { groupBy } from '../../common/group-by';
import { sameName, type FieldOrigin, type KnownTable } from '../../sql/name-scopes';
import type { SqlContext } from '../../sql/read-names';
import { nameKey } from '../metadata/drift';
import { hides } from '../model/masks';
import type { CatalogField, CatalogObject } from '../model/model';
import type { Origin } from '../model/origins';
import { resolveFields } from './resolve-fields';

export interface Hidden {
  object: CatalogObject;
  field: CatalogField;
}

export function isHidden({ enabled, mask }: CatalogField): boolean {
  return !enabled || hides(mask);
}

export class HiddenFields {
  private readonly stored: CatalogObject[];
  private readonly byName: Map<string, CatalogObject[]>;
  private readonly byKey: Map<string, CatalogObject>;
  private readonly children: Map<string, { child: CatalogObject }[]>;
  private readonly fields = new Map<CatalogObject, CatalogField[]>();

  /**
   * `peers` are the source's objects; of two with one name, the first counts. One that no entry matches is held to the
   * `fields` of the source's `defaults`.
   */
  constructor(
    peers: CatalogObject[],
    private readonly defaults: Origin[],
  ) {
    this.stored = peers.filter(({ metadata }) => metadata.kind !== 'query');
    this.byName = groupBy(this.stored, ({ metadata }) => metadata.name.toLowerCase());
    this.byKey = new Map(this.stored.toReversed().map((object) => [nameKey(object.metadata), object]));
    const links = this.stored.flatMap((child) => (child.metadata.parents ?? []).map((parent) => ({ child, parent })));
    this.children = groupBy(links, ({ parent }) => nameKey(parent));
  }

  readonly find: SqlContext['find'] = (name, schema) =>
    (this.byName.get(name.toLowerCase()) ?? [])
      .map(({ metadata }) => metadata)
      .filter((table) => schema === undefined || sameName(schema, table.schema));

  /** The hidden field whose values a read of this one would bring. */
  behind({ table, field: name }: FieldOrigin): Hidden | undefined {
    for (const object of this.sharingRows(table)) {
      const fields = this.fieldsOf(object);
      const named = fields.filter(({ metadata }) => metadata.name === name);
      const inputs = named.flatMap(({ mask, metadata }) => (mask ? [] : (metadata.computedFrom ?? [])));
      const field = named.find(isHidden) ?? fields.find((it) => hides(it.mask) && inputs.includes(it.metadata.name));
      if (field) return { object, field };
    }
    return undefined;
  }

  /** One of the source's hidden fields, if it has any. */
  any(): Hidden | undefined {
    for (const object of this.stored) {
      const field = this.fieldsOf(object).find(isHidden);
      if (field) return { object, field };
    }
    return undefined;
  }

  /** A table has the rows of those that inherit from it, and one that is not enabled is loaded with its parents. */
  private sharingRows(table: KnownTable): Set<CatalogObject> {
    const own = this.byKey.get(nameKey(table));
    const [below, above] = [new Set(own && [own]), new Set(own && [own])];
    for (const { metadata } of below) this.children.get(nameKey(metadata))?.forEach(({ child }) => below.add(child));
    for (const { enabled, metadata } of above) {
      const parents = enabled ? [] : (metadata.parents ?? []);
      parents.flatMap((parent) => this.byKey.get(nameKey(parent)) ?? []).forEach((parent) => above.add(parent));
    }
    return new Set([...below, ...above]);
  }

  private fieldsOf(object: CatalogObject): CatalogField[] {
    const { origins, fields: own, metadata } = object;
    if (origins.layers.length > 0 || this.defaults.length === 0) return own;
    const fields = this.fields.get(object) ?? [...own, ...resolveFields(metadata.fields, this.defaults)];
    this.fields.set(object, fields);
    return fields;
  }
}
