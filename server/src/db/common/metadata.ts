/** A source's structure, as its connector describes it. */

import type { Dependencies } from '../../sql/trace-query';

/** The `kind` of one of the connectors. */
export type SourceKind = string;

export interface SourceStructure {
  kind: SourceKind;
  objects: ObjectMetadata[];
}

export interface ObjectName {
  /** Absent where the source has no schemas. */
  schema?: string;
  name: string;
}

/** A table, view or routine of the target or of a sandbox, which always has a schema. */
export type NameInSchema = Required<ObjectName>;

export interface ObjectMetadata extends ObjectName {
  kind: 'table' | 'view' | 'materializedView' | 'file' | 'query';
  query?: QueryFacts;
  /** Absent where the source has no estimate. */
  estimatedRows?: number;
  /** Of a file that has never been read: why it has no fields. */
  unreadable?: string;
  comment?: string;
  /** It is in a schema that belongs to an extension, so no glob takes it. */
  ofExtension?: boolean;
  primaryKey?: string[];
  /** Unique indexes over whole fields and all rows, nullable fields included. */
  uniqueKeys?: string[][];
  foreignKeys?: KeyReference[];
  /** The tables that this one inherits from. */
  parents?: ObjectName[];
  fields: FieldMetadata[];
}

export interface QueryFacts {
  /** Of the text that the fields were taken from. The metadata file has only this and `traces`. */
  digest: string;
  traces?: FieldTrace[];
  /** The tables and views that it reads. */
  reads?: ObjectName[];
  callsFunctions?: boolean;
}

/** What a query's field is made from behind the source's views and functions, which its text does not show. */
export interface FieldTrace {
  field: string;
  from: (ObjectName & { field: string })[];
  /** Why it may be made from any other field too. It can be empty. */
  untraced?: string;
}

export interface DescribedQuery {
  fields: FieldMetadata[];
  dependencies: Dependencies;
  /** The tables and views that it reads, and perhaps a few more. */
  reads: ObjectName[];
  /** Changes when a function that it calls is defined anew. */
  functions?: string;
  /** It calls a function that is not built in, and so may read anything. */
  callsFunctions?: boolean;
}

/** Some fields of an object hold the values of `parentFields` in a row of `parent`. */
export interface KeyReference {
  fields: string[];
  parent: ObjectName;
  parentFields: string[];
  /** Texts that differ only in letter case are the same key. */
  ignoresCase?: boolean;
}

/** The property of an object that has these foreign keys, without their rules. */
export function withForeignKeys(
  keys: KeyReference[],
  isCaseless: (key: KeyReference) => boolean,
): Pick<ObjectMetadata, 'foreignKeys'> {
  const foreignKeys = keys.map((key) => {
    const { fields, parent, parentFields } = key;
    return { fields, parent, parentFields, ...(isCaseless(key) && { ignoresCase: true }) };
  });
  return foreignKeys.length > 0 ? { foreignKeys } : {};
}

export interface FieldMetadata {
  name: string;
  /** The type as the source names it. */
  type: string;
  /** The built-in PostgreSQL type that holds all its values, spelt as `format_type` spells it. */
  targetType: string;
  nullable: boolean;
  /** A number that the field keeps when it is renamed, where the source has one. */
  id?: number;
  /** Of a generated field: the fields that its expression names. */
  computedFrom?: string[];
  comment?: string;
}

/** The fields that say where in a set of files a row came from. They are always loaded. */
export const FILE_FIELD = '_file';

export const LINE_FIELD = '_line';

export function isCitext({ type }: Pick<FieldMetadata, 'type'>): boolean {
  return /(^|\.)citext$/.test(type);
}

/** Of a query that failed before its fields were ever known. */
export function hasNeverRun({ kind, query }: ObjectMetadata): boolean {
  return kind === 'query' && !query;
}
