/** What a change of the catalog would do, found by comparing the catalog before it with the one after. */
import { catalogVariables } from '../../catalog/connections/catalog-variables';
import type { Diagnostic } from '../../catalog/diagnostics/diagnostic';
import type { Analysis, Catalog, CatalogObject } from '../../catalog/model/model';
import type { BatchStep } from '../../catalog/model/workspace';
import type { ResolvedTable } from '../../catalog/replications/resolve-replication';
import { REPLICATION_DEFAULTS } from '../../catalog/schema/replication-schema';
import { mayBeManaged } from '../../catalog/sources/levels';
import { settingOf } from '../../catalog/sources/resolve-object';
import { nameSelector } from '../../catalog/sources/selectors';
import { planTables } from '../../catalog/workspaces/workspace-tables';
import { scalarsOf } from '../../catalog/yaml/tree';
import type { Review } from '../../protocol/entries';
import type { Knowledge } from '../knowledge';
import { declarationsOf, occurrencesOf } from '../names/occurrences';
import { spotAt, type Site } from '../sites';
import { replicationNamed } from '../staging';
import { problemOf } from './replication-summary';

type State = Knowledge & Analysis;

const NEEDED_TO_MERGE = ['candidateKey', 'timestampField', 'changeField'];
const REBUILDING = [...NEEDED_TO_MERGE, 'sequenceField', 'insertFlag', 'updateFlag', 'deleteFlag'];

const LEFT_BEHIND: Record<string, string> = {
  connection: 'Nothing in its database changes.',
  source: 'Its tables stay in the target until Prune Leftovers removes them, and its metadata file stays.',
  replication: 'Its staging tables, merge tables and views stay in the target, and nothing merges them any more.',
  workspace: 'The schemas and tables of its sandbox stay.',
  batch: 'Its past runs stay in the target.',
};

export function review(before: State, after: State): Review {
  const idOf = ({ code, message, scope }: Diagnostic): string => JSON.stringify([code, message, scope]);
  const known = new Set(before.diagnostics.map(idOf));
  const added = after.diagnostics.filter((it) => it.severity !== 'hint' && !known.has(idOf(it)));
  const lacksSecret = ({ code }: Diagnostic): boolean => code === 'missing-secret';
  const used = catalogVariables(after.catalog);
  return {
    problems: added.filter((it) => !lacksSecret(it)).map(problemOf),
    consequences: [
      ...removals(before, after),
      ...ofMaskSecret(before, after),
      ...ofObjects(before, after),
      ...usersOfRemovedObjects(before, after),
      ...ofReplications(before, after),
    ],
    unusedVariables: catalogVariables(before.catalog).filter((name) => !used.includes(name)),
    needsMaskSecret: added.some(lacksSecret),
  };
}

function removals(before: State, after: State): string[] {
  const idOf = ({ keyMeta, entry }: Site): string => `${keyMeta.declares} ${entry.key.text}`;
  const kept = new Set(declarationsOf(after.catalog).map(idOf));
  const gone = new Map(declarationsOf(before.catalog).map((site) => [idOf(site), site]));
  return [...gone].flatMap(([id, { keyMeta, entry }]) => {
    const [kind, name] = [keyMeta.declares, entry.key.text];
    if (!kind || kept.has(id)) return [];
    const users = occurrencesOf(before.catalog, { kind, name })
      .filter(({ role }) => role !== 'declaration')
      .map(({ node }) => ownerOf(before.catalog, node.file, node.start))
      .filter((owner) => owner !== id);
    const hasLog = kind === 'source' && before.objects.get(name)?.some((it) => it.enabled && it.loadStrategy === 'log');
    return [
      users.length > 0
        ? `The ${id} is used by: ${[...new Set(users)].join(', ')}. That fails until it is changed.`
        : `Nothing refers to the ${id}.`,
      ...(hasLog ? ['Run Drop Log first, or its server keeps holding back its log, which can fill its disk.'] : []),
      LEFT_BEHIND[kind] ?? [],
    ].flat();
  });
}

/** Such as `batch nightly`, or `target`. */
function ownerOf(catalog: Catalog, file: string, offset: number): string {
  let site = spotAt(catalog, { file, offset })?.site;
  while (site?.parent && !site.keyMeta.declares) site = site.parent;
  return [site?.keyMeta.declares, site?.entry.key.text ?? file].filter(Boolean).join(' ');
}

function ofMaskSecret({ catalog: old }: State, { catalog: now }: State): string[] {
  if (old.maskSecret === undefined || old.maskSecret === now.maskSecret) return [];
  return [
    'Another secret gives other masked values, so the next load empties each table that has them and reads it anew.',
  ];
}

function ofObjects(before: State, after: State): string[] {
  return [...after.objects].flatMap(([source, objects]) => {
    const byName = new Map(objects.map((object) => [object.name, object]));
    const stored = before.objects.get(source)?.filter((it) => it.enabled) ?? [];
    return stored.flatMap((old) => ofObject(old, byName.get(old.name)));
  });
}

function usersOfRemovedObjects(before: State, after: State): string[] {
  const removed = [...after.objects].flatMap(([source, objects]) => {
    const kept = new Set(objects.filter(({ origins }) => origins.layers.length > 0).map(({ name }) => name));
    return (before.objects.get(source) ?? []).flatMap(({ name, enabled }) => (enabled && !kept.has(name) ? name : []));
  });
  if (removed.length === 0) return [];
  const workspaces = [...before.catalog.workspaces.values()].filter((workspace) =>
    planTables(workspace, workspace.settings, before).tables.some(({ object }) => removed.includes(object.name)),
  );
  const batches = [...before.catalog.batches.values()].filter(({ steps }) =>
    steps.flatMap(objectSelectors).some((selector) => removed.some(nameSelector(selector))),
  );
  const users = [...workspaces.map(({ name }) => `workspace ${name}`), ...batches.map(({ name }) => `batch ${name}`)];
  return users.length > 0 ? [`That affects: ${users.join(', ')}.`] : [];
}

function objectSelectors(step: BatchStep): string[] {
  if (step.kind === 'publish') return [step.request.object];
  return step.kind === 'load' || step.kind === 'verify' ? step.request.selectors : [];
}

function ofObject(old: CatalogObject, now: CatalogObject | undefined): string[] {
  const tableOf = ({ source, table }: CatalogObject): string => `${source.schema}.${table}`;
  const table = tableOf(old);
  const stays = `${table} stays until Prune Leftovers removes it.`;
  const hasTable = mayBeManaged(old);
  if (!now?.origins.layers.length) return [`${old.name} is no longer loaded.${hasTable ? ` ${stays}` : ''}`];
  if (!now.enabled || !hasTable) return [];
  const isMoved =
    old.source.schema !== now.source.schema || settingOf(old.origins, 'table') !== settingOf(now.origins, 'table');
  if (isMoved && table !== tableOf(now)) return [`The next load fills a new table, ${tableOf(now)}. ${stays}`];
  const masks = new Map(old.fields.map(({ metadata, mask }) => [metadata.name, JSON.stringify(mask)]));
  const masked = now.fields.filter((it) => it.enabled && masks.get(it.metadata.name) !== JSON.stringify(it.mask));
  const names = masked.map(({ metadata }) => metadata.name).join(', ');
  return [
    names &&
      `The mask of ${names} changes, so the next load empties ${table} and reads it anew. Rows that the source no longer has are lost.`,
    old.mergeStrategy === 'history' &&
      now.mergeStrategy !== 'history' &&
      `The history of ${table} ends: the next load removes the earlier versions of its rows, once you confirm.`,
  ].filter((sentence): sentence is string => Boolean(sentence));
}

function ofReplications(before: State, after: State): string[] {
  return [...after.catalog.replications.keys()].flatMap((name) => {
    const tables = new Map(replicationNamed(after, name)?.tables.map((it) => [it.key.text, it]));
    return (replicationNamed(before, name)?.tables ?? []).flatMap((old) => ofTable(old, tables.get(old.key.text)));
  });
}

function ofTable(old: ResolvedTable, now: ResolvedTable | undefined): string[] {
  const { schema, name } = old.table.objects.table;
  const table = `${schema}.${name}`;
  if (!now) return [`${table} and its staging table stay in the target, and nothing merges them any more.`];
  // A table that lacks one of them has not been merged with these settings.
  if (!old.table.enabled || !NEEDED_TO_MERGE.every((key) => old.settings.has(key))) return [];
  if (!now.table.enabled) return [`The next merge backs ${table} up, and drops it with its view, stream and task.`];
  const defaults: Record<string, string | undefined> = REPLICATION_DEFAULTS;
  const textOf = ({ settings }: ResolvedTable, key: string): string | undefined =>
    scalarsOf(settings.get(key)?.value)
      .map(({ text }) => text)
      .join(', ') || defaults[key];
  const differs = (key: string): boolean => textOf(old, key) !== textOf(now, key);
  const changed = REBUILDING.filter(differs).map((key) => `${key} becomes ${textOf(now, key) ?? 'unset'}`);
  return [
    ...(changed.length > 0 ? [`${changed.join('; ')}. The next merge may rebuild ${table} from staging.`] : []),
    ...(differs('deleteType') && textOf(now, 'deleteType')?.toLowerCase() === 'hard'
      ? [`The next merge removes the rows of ${table} that are flagged as deleted, once you confirm.`]
      : []),
  ];
}
