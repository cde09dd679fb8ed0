/** The staging tables and fields that a place under `replications` can name. */
import { isOrdered } from '../catalog/checks/replicated-table';
import type { CatalogObject } from '../catalog/model/model';
import {
  resolveReplication,
  type ResolvedReplication,
  type ResolvedTable,
} from '../catalog/replications/resolve-replication';
import { knownStaging } from '../catalog/replications/staging';
import { resolveSource } from '../catalog/sources/resolve-source';
import type { FieldMetadata, ObjectMetadata } from '../db/common/metadata';
import type { Knowledge } from './knowledge';
import type { Site } from './sites';

const LIKELY_NAMES: Record<string, RegExp> = {
  candidateKey: /(?:^|_)(?:id|key|code|no)$/i,
  timestampField: /chang|updat|modif|commit|time|_at$|(?:^|_)ts$/i,
  sequenceField: /seq|lsn|scn|offset|version|position/i,
  changeField: /(?:^|_)op(?:$|_|er)|action|flag|change_?(?:type|kind)/i,
};

/** Resolves just this replication and the sources that feed it, where an analysis would resolve everything. */
export function replicationNamed({ catalog, metadata }: Knowledge, name = ''): ResolvedReplication | undefined {
  const [place, origins] = [catalog.replications.get(name), catalog.origins.replications.get(name)];
  if (!place || !origins) return undefined;
  const objectsOf = (feed: string): CatalogObject[] | undefined => {
    const [source, written] = [catalog.sources.get(feed), catalog.origins.sources.get(feed)];
    return source && written && resolveSource(catalog, source, written, metadata.get(feed)).objects;
  };
  return resolveReplication(catalog, place, origins, knownStaging(catalog, place, metadata, objectsOf));
}

export function tableNamed(replication: ResolvedReplication | undefined, written?: string): ResolvedTable | undefined {
  return replication?.tables.find(({ entries }) => entries.some(({ key }) => key.text === written));
}

/** Those that a setting applies to: its entry's, else the listed ones, else all. */
export function stagingTablesAt(knowledge: Knowledge, { within }: Site): ObjectMetadata[] {
  const replication = replicationNamed(knowledge, within.replication);
  if (within.stagingTable !== undefined) return tableNamed(replication, within.stagingTable)?.matches ?? [];
  const listed = replication?.tables.flatMap(({ matches }) => matches) ?? [];
  return listed.length > 0 ? listed : (replication?.staging.tables ?? []);
}

/** The fields that can serve for a setting, those named like it first. */
export function fieldsFor(setting: string, { fields }: ObjectMetadata): FieldMetadata[] {
  const score = ({ name, targetType }: FieldMetadata): number =>
    Number(LIKELY_NAMES[setting]?.test(name) === true) +
    Number(setting === 'timestampField' && targetType.startsWith('timestamp')) * 2 -
    Number(name === '_loaded_at' || name === '_rowhash') * 4;
  return fields.filter((field) => setting === 'changeField' || isOrdered(field)).sort((a, b) => score(b) - score(a));
}
