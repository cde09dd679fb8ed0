import { createHash } from 'node:crypto';
import { respellings } from '../../catalog/metadata/names';
import type { CatalogObject } from '../../catalog/model/model';
import type { Project } from '../runtime/project';
import { holdings } from '../state/held-columns';
import { disabledAmong, type HeldFields } from '../state/held-fields';
import type { LastLoad } from '../state/tables';

/** A load can have stored a field that the metadata file does not list yet, so the catalog is resolved as if it did. */
export function withStoredFields(project: Project, object: CatalogObject, stored: string[]): CatalogObject {
  const known = new Set(object.metadata.fields.map(({ name }) => name));
  const added = stored.filter((name) => !known.has(name));
  if (added.length === 0) return object;
  const respelt = respellings(stored, [...known]);
  const unlisted = added.filter((name) => !respelt.has(name));
  const whole = unlisted.length > 0 ? withFields(project, object, unlisted) : object;
  // A field that was stored in another letter case has the settings of the one that the file lists.
  const twins = [...respelt].flatMap(([name, now]) =>
    whole.fields
      .filter(({ metadata }) => metadata.name === now)
      .map((field) => ({ ...field, metadata: { ...field.metadata, name } })),
  );
  return { ...whole, fields: [...whole.fields, ...twins] };
}

/** Which of the stored fields the catalog enables now. */
export function enabledAmong(project: Project, object: CatalogObject, held: HeldFields): Set<string> {
  const { fields } = withStoredFields(project, object, held.fields);
  const enabled = new Set(fields.filter((field) => field.enabled).map(({ metadata }) => metadata.name));
  for (const name of disabledAmong(held, object)) enabled.delete(name);
  return enabled;
}

/** The columns that the last load filled, in the source's order, less those whose field is disabled by now. */
export function loadedFields(
  project: Project,
  object: CatalogObject,
  last: LastLoad,
): { name: string; field: string }[] {
  const { columns, excluded } = last;
  const fields = new Map(
    holdings(object, last).map(({ held, field }) => [held.column, field?.metadata.name ?? held.field]),
  );
  const loaded = columns.map(({ name }) => ({ name, field: fields.get(name) ?? name }));
  const enabled = enabledAmong(project, object, { fields: loaded.map(({ field }) => field), excluded });
  return loaded.filter(({ field }) => enabled.has(field));
}

/** A profile keeps nothing of a disabled field, so it knows one by this and not by its name. */
export function nameDigest(name: string): string {
  return createHash('sha256').update(name).digest('hex').slice(0, 16);
}

export function fieldsDigested({ metadata }: CatalogObject, digests: string[]): string[] {
  return metadata.fields.map(({ name }) => name).filter((name) => digests.includes(nameDigest(name)));
}

function withFields(project: Project, object: CatalogObject, names: string[]): CatalogObject {
  const source = object.source.name;
  const saved = project.saved.metadata.get(source);
  if (!saved) return object;
  const added = names.map((name) => ({ name, type: 'text', targetType: 'text', nullable: true }));
  const objects = saved.objects.map((it) =>
    it === object.metadata ? { ...it, fields: [...it.fields, ...added] } : it,
  );
  const analysis = project.analyseWith(new Map([[source, { ...saved, objects }]]));
  return analysis.objects.get(source)?.find(({ name }) => name === object.name) ?? object;
}
