/** What is known of a replication's staging tables. */
import type { ObjectMetadata, ObjectName } from '../../db/common/metadata';
import type { SourceMetadata } from '../metadata/metadata';
import type { Catalog, CatalogObject } from '../model/model';
import { stagingMetadataName, type ReplicatedTable, type Replication } from '../model/replication';

export interface Staging {
  tables: ObjectMetadata[];
  /** Whether a table that is not among them is known not to exist. */
  complete: boolean;
}

const BACKUP = /_bak_\d{8}[\dt_]*z?$/i;

/** The part of the target's description that is staging. Given `tables`, their merge objects are left out. */
export function stagingMetadata(
  description: SourceMetadata,
  { schema, tables = [] }: Pick<Replication, 'name' | 'schema'> & { tables?: ReplicatedTable[] },
): SourceMetadata {
  const namesOf = (objects: ObjectName[]): Set<string> =>
    new Set(objects.filter((object) => object.schema === schema).map(({ name }) => name.toLowerCase()));
  const listed = namesOf(tables.map(({ staging }) => staging));
  const own = namesOf(tables.flatMap(({ objects }) => [objects.table, objects.view, objects.stream]));
  const isStaging = ({ name, kind }: ObjectMetadata): boolean =>
    kind === 'table' && (listed.has(name.toLowerCase()) || !(own.has(name.toLowerCase()) || BACKUP.test(name)));
  const objects = description.objects.filter((object) => object.schema === schema && isStaging(object));
  // Staging fills and empties all the time, and the file should change only with its structure.
  return { kind: description.kind, objects: objects.map((object) => ({ ...object, estimatedRows: undefined })) };
}

/** The extracted tables, and those that the catalog's own `append` loads are yet to create. */
export function knownStaging(
  catalog: Catalog,
  replication: Pick<Replication, 'name' | 'schema'>,
  metadata: ReadonlyMap<string, SourceMetadata>,
  objectsOf: (source: string) => CatalogObject[] | undefined,
): Staging {
  const { schema } = replication;
  const saved = metadata.get(stagingMetadataName(replication))?.objects ?? [];
  const extracted = saved.filter((object) => object.schema === schema);
  const names = new Set(extracted.map(({ name }) => name));
  const feeds = [...catalog.sources.values()].filter((it) => it.schema === schema).map(({ name }) => objectsOf(name));
  const planned = feeds
    .flatMap((objects) => objects ?? [])
    .filter(({ enabled, mergeStrategy, table }) => enabled && mergeStrategy === 'append' && !names.has(table));
  return {
    tables: [...extracted, ...new Map(planned.map((object) => [object.table, loadedTable(object)])).values()],
    complete: extracted.length > 0 && !feeds.includes(undefined),
  };
}

function loadedTable({ source, table, fields }: CatalogObject): ObjectMetadata {
  const loaded = fields
    .filter(({ enabled }) => enabled)
    .map(({ metadata, column, type = metadata.targetType }) => ({ name: column, type }));
  const added = [
    { name: '_loaded_at', type: 'timestamp with time zone' },
    { name: '_rowhash', type: 'bytea' },
  ];
  return {
    schema: source.schema,
    name: table,
    kind: 'table',
    fields: [...loaded, ...added].map(({ name, type }) => ({ name, type, targetType: type, nullable: true })),
  };
}
