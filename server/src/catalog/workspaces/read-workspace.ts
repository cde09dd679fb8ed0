/** Takes what is valid of a workspace or a template; the checks report the rest. */
import { targetName } from '../metadata/names';
import { choosesRows, type PopulationSettings, type TableFilter, type Workspace } from '../model/workspace';
import { mask } from '../schema/mask';
import { withoutUnset } from '../schema/overrides';
import { readNested, readValue, textOrList } from '../schema/values';
import {
  chosenObjects,
  POPULATION_DEFAULTS,
  PRESCRIPT_KEYS,
  tableFilter,
  tableHint,
  WORKSPACE_KEYS as KEYS,
} from '../schema/workspace-schema';
import { entriesOf, entriesUnder, itemsOf, valueOf, type Entry } from '../yaml/tree';

type Settings = Partial<PopulationSettings>;

export function readWorkspace(name: string, entries: Entry[], templates: Map<string, Settings>): Workspace {
  const template = readValue(KEYS.template, valueOf(entries, 'template'));
  return {
    name,
    purpose: readValue(KEYS.purpose, valueOf(entries, 'purpose')),
    connection: readValue(KEYS.connection, valueOf(entries, 'connection')),
    template,
    schemas: readSchemas(entries),
    settings: layerSettings(readSettings(entries), templates.get(template ?? '') ?? {}),
  };
}

/** Over the defaults, the last one winning. Parameters, masks and prescripts layer name by name. */
export function layerSettings(...layers: Settings[]): PopulationSettings {
  return layers.reduce<PopulationSettings>(
    (below, above) => ({
      ...below,
      ...withoutUnset(above),
      parameters: new Map([...below.parameters, ...(above.parameters ?? [])]),
      masks: new Map([...below.masks, ...(above.masks ?? [])]),
      prescripts: { ...below.prescripts, ...above.prescripts },
    }),
    {
      ...POPULATION_DEFAULTS,
      globalFilter: [],
      tableFilters: [],
      whole: [],
      masks: new Map(),
      parameters: new Map(),
      hints: [],
      prescripts: {},
    },
  );
}

/** Has only the keys that are written. */
export function readSettings(entries: Entry[]): Settings {
  const parameters = Object.entries(readParameters(entries) ?? {});
  return withoutUnset({
    readFrom: readValue(KEYS.readFrom, valueOf(entries, 'readFrom')),
    writeMode: readValue(KEYS.writeMode, valueOf(entries, 'writeMode')),
    scope: readValue(KEYS.scope, valueOf(entries, 'scope')),
    globalFilter: readValue(KEYS.globalFilter, valueOf(entries, 'globalFilter')),
    unfiltered: readValue(KEYS.unfiltered, valueOf(entries, 'unfiltered')),
    tableFilters: readTableFilters(entries),
    subset: readValue(KEYS.subset, valueOf(entries, 'subset')),
    whole: readValue(KEYS.whole, valueOf(entries, 'whole')),
    masks: readMasks(entries),
    parameters: parameters.length > 0 ? new Map(parameters.map(([name, it]) => [name.toLowerCase(), it])) : undefined,
    hints: readHints(entries),
    prescripts: readPrescripts(entriesUnder(entries, 'prescripts')),
    fetchSize: readValue(KEYS.fetchSize, valueOf(entries, 'fetchSize')),
    batchCommitSize: readValue(KEYS.batchCommitSize, valueOf(entries, 'batchCommitSize')),
    rejectionThreshold: readValue(KEYS.rejectionThreshold, valueOf(entries, 'rejectionThreshold')),
  });
}

export function readParameters(entries: Entry[]): Record<string, string | string[]> | undefined {
  const pairs = entriesUnder(entries, 'parameters').flatMap(({ key, value }) => {
    const read = readValue(textOrList, value);
    return read === undefined ? [] : [[key.text, read] as const];
  });
  return pairs.length > 0 ? Object.fromEntries(pairs) : undefined;
}

export function isSet(entries: Entry[], name: string): boolean {
  return (valueOf(entries, name)?.kind ?? 'null') !== 'null';
}

function readTableFilters(entries: Entry[]): TableFilter[] | undefined {
  if (!isSet(entries, 'tableFilters')) return undefined;
  return itemsOf(valueOf(entries, 'tableFilters')).flatMap((item) => {
    const { filter, tables, percent, limit } = readNested(tableFilter, item) ?? {};
    const choice = withoutUnset({ filter, percent, limit });
    return choosesRows(choice) && tables ? { ...choice, tables } : [];
  });
}

function readMasks(entries: Entry[]): Settings['masks'] {
  const pairs = entriesUnder(entries, 'masks').flatMap(({ key, value }) => {
    const read = readNested(mask, value);
    return read === undefined ? [] : [[key.text, read] as const];
  });
  return pairs.length > 0 ? new Map(pairs) : undefined;
}

function readHints(entries: Entry[]): Settings['hints'] {
  if (!isSet(entries, 'hints')) return undefined;
  return itemsOf(valueOf(entries, 'hints')).flatMap((item) => {
    const hint = readNested(tableHint, item);
    return hint?.tables ? { ...hint, tables: hint.tables } : [];
  });
}

function readPrescripts(entries: Entry[]): Settings['prescripts'] {
  if (entries.length === 0) return undefined;
  const read = (side: 'source' | 'target'): PopulationSettings['prescripts']['source'] => {
    const node = valueOf(entries, side);
    const merged = node?.kind === 'map' ? { ...node, entries: entriesUnder(entries, side) } : node;
    const script = readNested(PRESCRIPT_KEYS[side], merged);
    if (typeof script !== 'object') return script;
    return Object.fromEntries(Object.entries(script).map(([schema, sql]) => [targetName(schema), sql]));
  };
  return withoutUnset({ source: read('source'), target: read('target') });
}

function readSchemas(entries: Entry[]): Workspace['schemas'] {
  const schemas: Workspace['schemas'] = new Map();
  for (const { key, value } of entriesUnder(entries, 'schemas')) {
    const sources = schemas.get(targetName(key.text)) ?? new Map<string, string[]>();
    for (const source of entriesOf(value)) sources.set(source.key.text, readValue(chosenObjects, source.value) ?? []);
    schemas.set(targetName(key.text), sources);
  }
  return schemas;
}
