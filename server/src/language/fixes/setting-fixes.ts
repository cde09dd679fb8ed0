/** Fixes that set or remove a key. */
import { keyName } from '../../catalog/checks/unknown-key';
import { listed, nearestName } from '../../catalog/diagnostics/wording';
import { cutName, entryName, MAX_NAME_BYTES } from '../../catalog/metadata/names';
import type { CatalogObject } from '../../catalog/model/model';
import { columnFor, freeColumn } from '../../catalog/model/target-names';
import { settingOf } from '../../catalog/sources/resolve-object';
import type { CatalogChange, SettingValue } from '../../protocol/edits';
import type { FixContext, Proposal } from './fix';
import { fullLoadSettings } from './full-load';
import { likelyKeys, plausibleWatermarks } from './likely-fields';

const MAX_CHOICES = 4;
/** One fix gives at most this many objects a setting of their own. */
const MAX_OBJECTS = 20;

export function chooseWatermark({ objects }: FixContext): Proposal[] {
  return choose(objects, 'watermark', (object) => plausibleWatermarks(object).map(({ field }) => [field.name]));
}

export function useFullLoad(context: FixContext): Proposal[] {
  const objects = context.objects.slice(0, MAX_OBJECTS);
  const changes = objects.flatMap((object) =>
    Object.entries(fullLoadSettings(object)).map(([setting, value]) => changeOf(object, [setting], value)),
  );
  return changes.length > 0 ? [{ title: titleFor(objects, 'Use a full load'), changes }] : [];
}

export function chooseKey({ objects }: FixContext): Proposal[] {
  return choose(objects, 'candidateKey', likelyKeys);
}

/** What suits all the objects; failing that, what suits the first that has a choice. */
function choose(all: CatalogObject[], setting: string, likely: (object: CatalogObject) => string[][]): Proposal[] {
  const options = all
    .slice(0, MAX_OBJECTS)
    .map((object) => ({ object, choices: likely(object) }))
    .filter(({ choices }) => choices.length > 0);
  const [first] = options;
  if (!first) return [];
  const shared = first.choices.filter((choice) =>
    options.every(({ choices }) => choices.some((other) => other.join('\0') === choice.join('\0'))),
  );
  const objects = shared.length > 0 ? options.map(({ object }) => object) : [first.object];
  return (shared.length > 0 ? shared : first.choices)
    .slice(0, MAX_CHOICES)
    .flatMap((fields) =>
      set(objects, `Set ${setting} to ${fields.join(', ')}`, [setting], fields.length > 1 ? fields : fields[0]),
    );
}

export function enableField({ objects, facts: { name } }: FixContext): Proposal[] {
  return name === undefined ? [] : set(objects, `Enable ${name}`, ['fields', name, 'enabled'], true);
}

export function disableObject({ objects }: FixContext): Proposal[] {
  return set(objects, 'Set enabled to false', ['enabled'], false);
}

export function loadInFull({ objects }: FixContext): Proposal[] {
  return set(objects, 'Set loadStrategy to full', ['loadStrategy'], 'full');
}

export function fixLookback({ objects }: FixContext): Proposal[] {
  const lookback = objects[0] && settingOf(objects[0].origins, 'lookback');
  const durations = lookback && 'count' in lookback ? ['s', 'm', 'h', 'd'].map((unit) => lookback.count + unit) : [];
  return [
    ...durations.flatMap((duration) => set(objects, `Set lookback to ${duration}`, ['lookback'], duration)),
    ...set(objects, 'Remove lookback', ['lookback'], undefined),
  ];
}

export function avoidCollision({
  facts: { setting, name },
  found,
  objects,
  analysis,
  catalog,
}: FixContext): Proposal[] {
  if (setting === 'fields' && name !== undefined) {
    const taken = new Set(objects.flatMap(({ fields }) => fields.map(({ column }) => column)));
    const column = freeColumn(objects[0] ? columnFor(objects[0], name) : name, taken);
    return [
      ...set(objects, `Load ${name} as ${column}`, ['fields', name, 'as'], column),
      ...set(objects, `Disable ${name}`, ['fields', name, 'enabled'], false),
    ];
  }
  if (setting === 'schema') {
    const source = found.scope.source ?? '';
    const schema = freeName(
      `source_${source}`,
      [...catalog.sources.values()].map((other) => other.schema),
    );
    return [setKey(`Set schema to ${schema}`, ['sources', source, 'schema'], schema)];
  }
  const taken = [...analysis.objects.values()].flat().flatMap(({ table, metadata }) => [table, metadata.name]);
  return objects.slice(0, MAX_CHOICES).flatMap((object) => {
    const table = freeName(`${object.metadata.schema ?? object.source.name}_${object.metadata.name}`, taken);
    return set([object], `Set table to ${table}`, ['table'], table);
  });
}

function freeName(wanted: string, taken: string[]): string {
  for (let count = 1; ; count++) {
    const suffix = count > 1 ? `_${count}` : '';
    const name = cutName(wanted, MAX_NAME_BYTES - suffix.length) + suffix;
    if (!taken.includes(name)) return name;
  }
}

export function chooseConnection({ catalog, marked, found }: FixContext): Proposal[] {
  const { source } = found.scope;
  if (source === undefined || !marked || marked.node !== marked.entry.key) return [];
  const names = [...catalog.connections.keys()];
  const nearest = nearestName(source, names);
  return [...new Set(nearest === undefined ? names : [nearest, ...names])]
    .slice(0, MAX_CHOICES)
    .map((name) => setKey(`Set connection to ${name}`, ['sources', source, 'connection'], name));
}

/** With a variable as its value, a load says that it is not set; an invented value would filter without a word. */
export function defineParameter({ facts: { name } }: FixContext): Proposal[] {
  if (name === undefined) return [];
  const variable = `\${${name.toUpperCase().replace(/\W/g, '_')}}`;
  return [setKey(`Add ${name} to parameters, as ${variable}`, ['parameters', name], variable)];
}

export function removeKey({ marked }: FixContext): Proposal[] {
  if (!marked || marked.node !== marked.entry.key) return [];
  return [setKey(`Remove ${keyName(marked.node.text)}`, marked.path, undefined)];
}

function setKey(title: string, path: string[], value: SettingValue | undefined): Proposal {
  return { title, changes: [{ kind: 'key', path, value }] };
}

function set(all: CatalogObject[], action: string, setting: string[], value: SettingValue | undefined): Proposal[] {
  const objects = all.slice(0, MAX_OBJECTS);
  if (objects.length === 0) return [];
  return [{ title: titleFor(objects, action), changes: objects.map((object) => changeOf(object, setting, value)) }];
}

function titleFor(objects: CatalogObject[], action: string): string {
  return `${action} for ${listed(objects.map(({ metadata }) => entryName(metadata)))}`;
}

function changeOf({ source, name }: CatalogObject, setting: string[], value: SettingValue | undefined): CatalogChange {
  return { kind: 'object', source: source.name, object: name, setting, value };
}
