/** The tables, aliases and columns that can stand at the cursor in a query, or in a filter's subquery. */
import { KIND_NAMES } from '../../catalog/metadata/drift';
import type { SourceMetadata } from '../../catalog/metadata/metadata';
import { sqlContext } from '../../catalog/sources/queries';
import type { ObjectMetadata } from '../../db/common/metadata';
import { relationNamed, sameName, scopesFrom, type Relation } from '../../sql/name-scopes';
import { readFilter, readQuery, type NameUse } from '../../sql/read-names';
import { metadataAt, objectsAt, type Knowledge } from '../knowledge';
import { knownObjects, tablesAt } from '../populations';
import { valueNames } from '../sites';
import type { Candidate } from './offer';
import { MARKER, type Probe } from './probe';

export interface SqlNames {
  candidates: Candidate[];
  /** A parameter could stand there too. */
  isValue: boolean;
}

/** Undefined in a filter outside its subqueries, where only the filtered object's fields can stand. */
export function sqlNames(knowledge: Knowledge, { node, site }: Probe): SqlNames | undefined {
  const names = valueNames(site);
  if (names === 'condition') return undefined;
  const tables = names === 'workspaceFilter' ? tablesAt(knowledge.catalog, knownObjects(knowledge), site) : undefined;
  const metadata = tables ? knowledge.metadata.get(tables[0]?.object.source.name ?? '') : metadataAt(knowledge, site);
  const filtered = tables?.map(({ object }) => object.metadata) ?? objectsAt(knowledge, site);
  if (!metadata || filtered.some(({ kind }) => kind === 'file')) return undefined;
  const context = sqlContext(metadata);
  const uses = names === 'query' ? readQuery(node.text, context).uses : readFilter(node.text, filtered, context);
  const use = uses.find(({ name }) => name.includes(MARKER));
  if (names !== 'query' && (!use || use.isOuter)) return undefined;
  if (!use) return { candidates: [], isValue: false };
  const candidates = use.role === 'table' ? tableCandidates(use, metadata) : columnCandidates(use, metadata);
  const labels = new Set<string>();
  return {
    candidates: candidates.filter(({ label }) => !label.includes(MARKER) && !labels.has(label) && labels.add(label)),
    isValue: use.role === 'column' && use.qualifier === undefined,
  };
}

function tableCandidates({ qualifier, scope }: NameUse, { objects }: SourceMetadata): Candidate[] {
  const stored = objects.filter(({ kind }) => kind !== 'query');
  const table = ({ name, schema, kind, comment }: ObjectMetadata): Candidate => ({
    label: name,
    kind: 'object',
    describe: () => ({ detail: [KIND_NAMES[kind], schema].filter(Boolean).join(' in '), documentation: comment }),
  });
  if (qualifier !== undefined) return stored.filter(({ schema }) => sameName(schema, qualifier)).map(table);
  const common = scopesFrom(scope).flatMap(({ commonTables }) => commonTables.map(({ name }) => name));
  const schemas = new Set(stored.flatMap(({ schema }) => schema ?? []));
  return [...common.map(named), ...stored.map(table), ...[...schemas].map(named)];
}

function columnCandidates({ qualifier, scope }: NameUse, { objects }: SourceMetadata): Candidate[] {
  const columnsOf = ({ name: owner, columns }: Relation): Candidate[] =>
    columns.flatMap(({ name, origins: [origin] }) => {
      const describe = (): { detail?: string } => {
        const table = objects.find((object) => object === origin?.table);
        const type = table?.fields.find((field) => field.name === name)?.type;
        return { detail: [type, owner].filter(Boolean).join(' of ') };
      };
      return name === undefined ? [] : { label: name, kind: 'field', describe };
    });
  if (qualifier !== undefined) return columnsOf(relationNamed(scope, qualifier) ?? { columns: [] });
  const relations = scopesFrom(scope).flatMap((each) => each.relations);
  return [...relations.flatMap(columnsOf), ...relations.flatMap(({ name }) => (name === undefined ? [] : named(name)))];
}

function named(label: string): Candidate {
  return { label, kind: 'name' };
}
