/** A source's structure: what `extract` writes to `metadata/<source>.json`, and all that the editor knows of it. */
import type { Drift } from './drift';

export type SourceKind = 'postgres' | 'embedded' | 'mysql' | 'sqlite' | 'csv';

export interface SourceMetadata {
  kind: SourceKind;
  objects: ObjectMetadata[];
  /** Remembered until the catalog stops relying on them, since nothing else would show that they were ever there. */
  gone?: GoneField[];
  goneObjects?: GoneObject[];
  /** How it differs from the extraction before. Not a part of the metadata file. */
  drift?: Drift[];
}

/** A field that an object had. */
export interface GoneField {
  object: ObjectName;
  name: string;
  /** Where the source can tell. */
  renamedTo?: string;
  /** The fields that came since, any of which may be this one under a new name. */
  successors: string[];
}

/** An object that the source had. */
export interface GoneObject extends ObjectName {
  /** The object that it was renamed to, or else those that came as it went. */
  successors: ObjectName[];
}

export type SourceHistory = Pick<SourceMetadata, 'gone' | 'goneObjects'>;

export interface ObjectName {
  /** Absent where the source has no schemas. */
  schema?: string;
  name: string;
}

/** A table, view or routine of the target or of a sandbox, which always has a schema. */
export type NameInSchema = Required<ObjectName>;

export interface ObjectMetadata extends ObjectName {
  kind: 'table' | 'view' | 'materializedView' | 'file';
  /** Absent where the source has no estimate. */
  estimatedRows?: number;
  comment?: string;
  /** It is in a schema that belongs to an extension, so no glob takes it. */
  ofExtension?: boolean;
  primaryKey?: string[];
  /** Unique indexes over whole fields and all rows, nullable fields included. */
  uniqueKeys?: string[][];
  /** The tables that this one inherits from. */
  parents?: ObjectName[];
  fields: FieldMetadata[];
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
  comment?: string;
}
