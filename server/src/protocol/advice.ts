/** The jobs that look at the sources and advise. */
import type { CatalogChange, SettingValue } from './edits';
import type { Level } from './levels';

export interface AdviceRequests {
  objects: { selectors: string[] };
  /** With `write`, the advice goes into the catalog's files. */
  suggest: { selectors: string[]; write?: boolean };
}

export interface AdviceResults {
  objects: { objects: ListedObject[]; errors: SourceError[] };
  /** `written` names the catalog's files that were changed. */
  suggest: { objects: Suggestion[]; errors: SourceError[]; written: string[] };
}

/** A source that could not be described. The others are reported all the same. */
export interface SourceError {
  source: string;
  message: string;
}

/** How an object is loaded, with every default filled in. */
export interface LoadSettings {
  mergeStrategy: string;
  loadStrategy: string;
  key: string[];
  watermark: string | null;
  deletes: string;
}

export interface ListedObject extends LoadSettings {
  name: string;
  source: string;
  kind: string;
  estimatedRows: number | null;
  /** An entry under `objects` matches it. */
  listed: boolean;
  enabled: boolean;
  level: Level;
  /** Where it goes in the target. */
  schema: string;
  table: string;
  where: string | null;
  loadGroup: string | null;
  disabledFields: string[];
  /** The enabled fields whose columns have another name in the target. */
  renamedFields: { field: string; column: string }[];
  maskedFields: string[];
}

/** Its settings are those that the object has once `changes` are made. */
export interface Suggestion extends LoadSettings {
  name: string;
  enabled: boolean;
  estimatedRows: number | null;
  /** The best field for a watermark, whether or not one is advised. */
  watermarkCandidate: WatermarkCandidate | null;
  /** Null where no row was read. `complete` says that these are all its rows. */
  measured: { rows: number; complete: boolean } | null;
  reasons: string[];
  warnings: string[];
  changes: CatalogChange[];
  /** The settings in the catalog that `changes` override. `to` is null where one is taken away. */
  replaces: { setting: string; from: SettingValue; to: SettingValue }[];
  /** Why there is no advice. */
  error?: string;
}

export interface WatermarkCandidate {
  field: string;
  /** The source stamps it at each update; the source refuses updates; or its name alone suggests one or the other. */
  evidence: 'stamped' | 'appendOnly' | 'namedAsChanged' | 'namedAsAdded';
  indexed: boolean;
  /** Among the rows that were measured; null where that is unknown. */
  nulls: number | null;
  reasons: string[];
}
