/** A source's structure: what `extract` writes to `metadata/<source>.json`, and all that the editor knows of it. */
import type { KeyReference, ObjectMetadata, ObjectName, SourceStructure } from '../../db/common/metadata';

export interface SourceMetadata extends SourceStructure {
  /** Remembered until the catalog stops relying on them, since nothing else would show that they were ever there. */
  gone?: GoneField[];
  goneObjects?: GoneObject[];
  goneKeys?: GoneKey[];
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

/** A foreign key that an object had, or the fields that it used to inherit. Masks still follow it. */
export interface GoneKey extends KeyReference {
  object: ObjectName;
}

export type SourceHistory = Pick<SourceMetadata, 'gone' | 'goneObjects' | 'goneKeys'>;

/** `object` and `field` are the present names, or the last ones of what was removed. */
export type Drift = { object: ObjectName } & (
  | { kind: 'object-added' | 'object-removed' }
  | { kind: 'object-renamed'; from: ObjectName }
  | { kind: 'object-retyped'; from: ObjectMetadata['kind']; to: ObjectMetadata['kind'] }
  | { kind: 'field-added' | 'field-removed'; field: string; type: string }
  | { kind: 'field-renamed'; field: string; from: string }
  | { kind: 'field-retyped'; field: string; from: string; to: string }
);
