/** What can be named under `templates`, `workspaces` and `batches`. */
import { entryName } from '../../catalog/metadata/names';
import type { CatalogObject } from '../../catalog/model/model';
import { BUILT_IN_PARAMETERS } from '../../catalog/schema/schema';
import { groupBy } from '../../common/group-by';
import type { Knowledge } from '../knowledge';
import { allOccurrences } from '../names/occurrences';
import { objectPhrase, typePhrase } from '../phrases';
import { knownObjects, tablesAt } from '../populations';
import type { Site } from '../sites';
import { replicationNamed } from '../staging';
import type { Candidate } from './offer';
import { MARKER } from './probe';

const SCHEDULES = {
  '0 2 * * *': 'every day at 02:00',
  '0 * * * *': 'every hour',
  '0 6 * * 1-5': 'Monday to Friday at 06:00',
  '0 3 1 * *': 'on the first of each month at 03:00',
};

/** The enabled ones, by the short name where that is enough, and the full one once a dot is typed. */
export function chosenObjectCandidates(knowledge: Knowledge, site: Site, typed: string): Candidate[] {
  const enabled = knownObjects(knowledge)
    .objects.get(site.within.source ?? '')
    ?.filter((object) => object.enabled);
  return [...groupBy(enabled ?? [], ({ metadata }) => metadata.name.toLowerCase()).values()].flatMap((alike) =>
    alike.map((object) => {
      const { metadata } = object;
      return objectCandidate(
        entryName(typed.includes('.') || alike.length > 1 ? metadata : { name: metadata.name }),
        object,
      );
    }),
  );
}

export function tableCandidates(knowledge: Knowledge, site: Site): Candidate[] {
  const tables = tablesAt(knowledge.catalog, knownObjects(knowledge), site);
  const byName = new Map(tables.map(({ table, object }) => [entryName({ name: table }), object]));
  return [...byName].map(([label, object]) => objectCandidate(label, object));
}

export function maskedFieldCandidates(knowledge: Knowledge, site: Site): Candidate[] {
  const fields = tablesAt(knowledge.catalog, knownObjects(knowledge), site).flatMap(({ table, object }) =>
    object.fields
      .filter(({ enabled }) => enabled)
      .map(({ metadata }) => [entryName({ schema: table, name: metadata.name }), metadata] as const),
  );
  return [...new Map(fields)].map(([label, field]) => ({
    label,
    kind: 'field',
    describe: () => ({ detail: typePhrase(field), documentation: field.comment }),
  }));
}

export function selectorCandidates(knowledge: Knowledge, site: Site): Candidate[] {
  const sources = site.entry.key.text === 'publish' ? [] : [...knowledge.catalog.sources.keys()];
  const enabled = [...knownObjects(knowledge).objects.values()].flat().filter((object) => object.enabled);
  return [
    ...sources.map((name) => nameCandidate(entryName({ name }), 'source')),
    ...enabled.map((object) => objectCandidate(object.name, object)),
  ];
}

export function replicationSelectorCandidates(knowledge: Knowledge): Candidate[] {
  return [...knowledge.catalog.replications.keys()].flatMap((name) => [
    nameCandidate(entryName({ name }), 'replication'),
    ...(replicationNamed(knowledge, name)?.tables ?? []).flatMap(({ table }) =>
      table.enabled ? nameCandidate(table.name, 'replicated table') : [],
    ),
  ]);
}

/** Those that a filter uses or that have a value somewhere. */
export function parameterNameCandidates({ catalog }: Knowledge): Candidate[] {
  const names = allOccurrences(catalog).flatMap(({ kind, name }) =>
    kind === 'parameter' && !name.includes(MARKER) && !BUILT_IN_PARAMETERS.includes(name.toLowerCase()) ? name : [],
  );
  return [...new Map(names.map((name) => [name.toLowerCase(), name])).values()].map((name) =>
    nameCandidate(name, 'parameter'),
  );
}

export function scheduleCandidates(): Candidate[] {
  return Object.entries(SCHEDULES).map(([label, detail]) => ({ label, kind: 'value', describe: () => ({ detail }) }));
}

function nameCandidate(label: string, detail: string): Candidate {
  return { label, kind: 'name', describe: () => ({ detail }) };
}

function objectCandidate(label: string, { metadata }: CatalogObject): Candidate {
  return {
    label,
    kind: 'object',
    describe: () => ({ detail: objectPhrase(metadata), documentation: metadata.comment }),
  };
}
