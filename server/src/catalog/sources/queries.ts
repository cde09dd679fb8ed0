/** The objects that a source's entries define by `sql` or `sqlFile`. */
import { createHash } from 'node:crypto';
import { partText } from '../../common/name-pattern';
import type { DescribedQuery, FieldTrace, ObjectMetadata, SourceKind } from '../../db/common/metadata';
import type { Dialect } from '../../sql/filter';
import { isUntraced } from '../../sql/name-scopes';
import { parseQuery, type Query } from '../../sql/parse-query';
import type { SqlContext } from '../../sql/read-names';
import { traceQuery } from '../../sql/trace-query';
import type { SourceMetadata } from '../metadata/metadata';
import { indexOf } from '../metadata/object-index';
import type { Catalog } from '../model/model';
import type { Layer, SourceOrigins } from '../model/origins';
import { entryOf, type ScalarNode } from '../yaml/tree';
import { dialectOf } from './filter-cache';

export const QUERY_KEYS = ['sql', 'sqlFile'];

const MAX_CACHED = 1000;

export interface QueryEntry {
  name: string;
  layer: Layer;
  /** The value of `sql` or `sqlFile`. */
  node: ScalarNode;
  /** The path under `sqlFile`. */
  file?: string;
}

export function queryEntries(origins: SourceOrigins | undefined): QueryEntry[] {
  return (origins?.layers ?? []).flatMap((layer) => {
    const [part, other] = layer.parts;
    if (layer.kind !== 'exact' || !part || other) return [];
    const [sql, file] = QUERY_KEYS.map((key) => entryOf(layer.value, key)?.value);
    if (sql?.kind === 'scalar') return { name: partText(part), layer, node: sql };
    return file?.kind === 'scalar' ? { name: partText(part), layer, node: file, file: file.text } : [];
  });
}

export function sqlFilePaths({ origins }: Catalog): string[] {
  const entries = [...origins.sources.values()].flatMap(queryEntries);
  return [...new Set(entries.flatMap(({ file }) => file ?? []))].sort();
}

const parsed = new Map<string, Query>();

/** Undefined where its file was not read. */
export function queryOf({ sqlFiles }: Catalog, { node, file }: QueryEntry, kind: SourceKind): Query | undefined {
  const text = file === undefined ? node.text : sqlFiles?.get(file)?.text;
  if (text === undefined) return undefined;
  const key = `${kind}:${text}`;
  const query = parsed.get(key) ?? parseQuery(text, dialectOf(kind));
  if (parsed.size >= MAX_CACHED) parsed.clear();
  parsed.set(key, query);
  return query;
}

export function queryDigest({ text }: Query): string {
  return digestOf(text.trim());
}

function digestOf(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 16);
}

/** Changes with a query's text, and with what its fields are made from. */
export function querySignature({ query }: ObjectMetadata): string | undefined {
  return query?.traces ? digestOf(JSON.stringify([query.digest, query.traces])) : query?.digest;
}

/** Undefined where the text shows all. `metadata` has the source's tables and views. */
export function tracesOf(
  { text, dialect }: Query,
  { fields, dependencies }: DescribedQuery,
  metadata: SourceMetadata,
): FieldTrace[] | undefined {
  const names = fields.map(({ name }) => name);
  const origins = traceQuery(text, names, sqlContext(metadata, dialect), dependencies);
  const traces = names.flatMap((name, at) => {
    const found = origins[at] ?? [];
    const causes = found.filter(isUntraced).map(({ field }) => field);
    const from = found
      .filter((origin) => !isUntraced(origin))
      .map(({ table, field }) => ({ schema: table.schema, name: table.name, field }));
    return found.length > 0 ? { field: name, from, untraced: causes.find(Boolean) ?? causes[0] } : [];
  });
  return traces.length > 0 ? traces : undefined;
}

/** The tables and views that are called so, in any schema and letter case. */
export function storedNamed(metadata: SourceMetadata, name: string, schema?: string): ObjectMetadata[] {
  return indexOf(metadata)
    .named(name)
    .filter((it) => it.kind !== 'query' && (schema === undefined || it.schema?.toLowerCase() === schema.toLowerCase()));
}

export function sqlContext(metadata: SourceMetadata, dialect: Dialect = dialectOf(metadata.kind)): SqlContext {
  return { dialect, find: (name, schema) => storedNamed(metadata, name, schema) };
}
