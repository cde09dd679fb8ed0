/**
 * The catalog's objects as far as the files and the target together know them. A glob takes a source's new tables
 * before its metadata file has them, and the target keeps tables of objects that the catalog no longer has.
 */
import { createHash } from 'node:crypto';
import { hostname } from 'node:os';
import type { CatalogObject } from '../../catalog/model/model';
import { tablesUnderOtherNaming } from '../../catalog/model/target-names';
import { resolveSource } from '../../catalog/sources/resolve-source';
import { foldPath } from '../../common/fold-path';
import { groupBy } from '../../common/group-by';
import { parseName, partText } from '../../common/name-pattern';
import type { ObjectMetadata } from '../../db/common/metadata';
import type { Session } from '../../db/common/session';
import { TARGET_KIND } from '../../catalog/sources/filter-cache';
import { isRespelt } from '../state/former-table';
import type { StoredOutcome } from '../state/outcomes';
import { recordOwners, type CatalogMark, type StoredOwner } from '../state/owners';
import type { TableName } from '../target/inspect-table';
import type { Project } from './project';

export interface Stranded {
  owner: StoredOwner;
  /** Otherwise it has moved to another table. */
  hasLeft: boolean;
  /** It has moved, and its new table has not been loaded. */
  isOnlyCopy: boolean;
  /** Another object has the table now, or a replication merges from it. */
  tableIsUsed: boolean;
  /** It seems to be of another catalog that loads into the same target. */
  isForeign: boolean;
}

export function noteOwners(session: Session, project: Project, objects: CatalogObject[]): Promise<void> {
  const saved = new Set([...project.analysis.objects.values()].flat().map(({ name }) => name));
  const owners = objects.map(({ name, source, table }) => ({
    schema: source.schema,
    table,
    object: name,
    // A source's first load writes its metadata file.
    inMetadata: saved.has(name) || !project.saved.metadata.has(source.name),
  }));
  return recordOwners(session, owners, markOf(project));
}

function markOf({ folder, catalog }: Project): CatalogMark {
  const place = createHash('sha256')
    .update(`${hostname()} ${foldPath(folder)}`)
    .digest('hex')
    .slice(0, 16);
  return { place, sources: [...catalog.sources.keys()].sort() };
}

export function sourceOf(name: string): string {
  return partText(parseName(name)?.[0] ?? []);
}

/** Those that an entry matches, enabled or not. The ones that no metadata file has are without fields. */
export function knownObjects(project: Project, owners: StoredOwner[], outcomes: StoredOutcome[]): CatalogObject[] {
  const { catalog, analysis, saved } = project;
  const listed = [...analysis.objects.values()].flat();
  const names = new Set(listed.map(({ name }) => name));
  const latest = new Map(
    outcomes.map(({ kind, name, startedAt, status }) => [`${kind} ${name}`, { startedAt, status }]),
  );
  const isNew = ({ object, inMetadata }: StoredOwner, source: string): boolean => {
    const extraction = latest.get(`extract ${source}`);
    const wasDropped =
      extraction?.status === 'succeeded' && extraction.startedAt > (latest.get(`load ${object}`)?.startedAt ?? '');
    return !saved.metadata.has(source) || !(inMetadata || wasDropped);
  };
  const unlisted = groupBy(
    owners.filter(({ object }) => !names.has(object)),
    ({ object }) => sourceOf(object),
  );
  const added = [...unlisted].flatMap(([name, own]) => {
    const [source, origins] = [catalog.sources.get(name), catalog.origins.sources.get(name)];
    if (!source || !origins) return [];
    const objects = [...new Set(own.filter((owner) => isNew(owner, name)).map(({ object }) => object))].map(
      bareMetadata,
    );
    return resolveSource(catalog, source, origins, { kind: analysis.kinds.get(name) ?? TARGET_KIND, objects }).objects;
  });
  return [...listed, ...added].filter(({ origins }) => origins.layers.length > 0);
}

function bareMetadata(fullName: string): ObjectMetadata {
  const [name = '', schema] = (parseName(fullName) ?? []).slice(1).map(partText).reverse();
  return { schema, name, kind: 'table', fields: [] };
}

export function tableKey({ schema, table }: TableName): string {
  return `${schema}\0${table}`;
}

/** Whether the owner's table is the object's, which its next load renames. */
export function isUnderOtherName(object: CatalogObject, owner: StoredOwner): boolean {
  if (owner.object !== object.name) return isRespelt(object, owner);
  return owner.schema === object.source.schema && tablesUnderOtherNaming(object).includes(owner.table);
}

/** What the target still has of objects that have left the catalog, or have moved to another table. */
export function findStranded(project: Project, owners: StoredOwner[], known: CatalogObject[]): Stranded[] {
  const tableOf = new Map(known.map(({ name, source, table }) => [name, tableKey({ schema: source.schema, table })]));
  const staging = [...project.analysis.replications.values()].flatMap(({ tables }) =>
    tables.map(({ staging: { schema, name } }) => tableKey({ schema, table: name })),
  );
  const mark = markOf(project);
  const isForeign = ({ catalog }: StoredOwner): boolean =>
    catalog !== null && catalog.place !== mark.place && !catalog.sources.some((name) => mark.sources.includes(name));
  const isPresent = (owner: StoredOwner): boolean => tableOf.get(owner.object) === tableKey(owner);
  const settled = new Set(owners.filter((owner) => owner.hasData && isPresent(owner)).map(({ object }) => object));
  const unsettled = groupBy(
    known.filter(({ name }) => !settled.has(name)),
    ({ name }) => name.toLowerCase(),
  );
  const awaitsRename = (owner: StoredOwner): boolean =>
    unsettled.get(owner.object.toLowerCase())?.some((object) => isUnderOtherName(object, owner)) ?? false;
  const unclaimed = owners.filter((owner) => !isPresent(owner) && !awaitsRename(owner));
  const used = new Set([...tableOf.values(), ...staging]);
  const filled = new Set(owners.filter(({ hasData }) => hasData).map(tableKey));
  const ofOthers = new Set(unclaimed.filter(isForeign).map(tableKey));
  return unclaimed
    .map((owner) => ({
      owner,
      hasLeft: !tableOf.has(owner.object),
      isOnlyCopy: tableOf.has(owner.object) && !filled.has(tableOf.get(owner.object) ?? ''),
      tableIsUsed: used.has(tableKey(owner)) || (!isForeign(owner) && ofOthers.has(tableKey(owner))),
      isForeign: isForeign(owner),
    }))
    .filter(({ owner, hasLeft, tableIsUsed }) => (owner.hasData && !tableIsUsed) || (owner.hasRejects && hasLeft));
}
