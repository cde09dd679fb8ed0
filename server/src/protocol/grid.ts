/** What the Metadata Catalog grid asks the language server. Fields come one object at a time, as they far outnumber objects. */
import type { DriftMark } from './catalogs';
import type { CatalogChange } from './edits';
import type { ReplicationForm, ReplicationId } from './grid-replications';

export interface GridRequests {
  'tidemark/grid': { params: { folder: string }; result: CatalogGrid };
  /** Null when the catalog no longer has the object. */
  'tidemark/gridDetails': { params: { folder: string } & ObjectId; result: ObjectDetails | null };
  /** Null when the catalog no longer has the replication. */
  'tidemark/replicationForm': {
    params: { folder: string; changes?: CatalogChange[] } & ReplicationId;
    result: ReplicationForm | null;
  };
}

export interface ObjectId {
  source: string;
  /** The object's full name. */
  object: string;
}

export interface CatalogGrid {
  rows: ObjectRow[];
  /** Why a file cannot be read. While there is one, there are no rows. */
  broken?: { file: string; line: number; message: string };
  /** The sources whose objects are not known, with the reason if their metadata is there but unreadable. */
  withoutMetadata: { source: string; problem?: string }[];
}

export type GridSetting =
  | 'level'
  | 'mergeStrategy'
  | 'watermark'
  | 'candidateKey'
  | 'where'
  | 'deletes'
  | 'loadStrategy'
  | 'loadGroup'
  | 'variations';

/** What a value is inherited from when no file sets it. */
export const BUILT_IN = 'the default';

export interface SettingCell {
  text: string;
  /** Where the value comes from. Absent when the object's own entry sets it. */
  inherited?: string;
}

export interface ObjectRow extends ObjectId {
  label: string;
  kind: string;
  enabled: boolean;
  estimatedRows?: number;
  /** A setting with no value is left out. */
  settings: Partial<Record<GridSetting, SettingCell>>;
  fields: { enabled: number; total: number };
  /** The options that the catalog sets, as one line. */
  options: string;
  problems: { severity: string; message: string }[];
  drift?: DriftMark;
}

export interface FieldRow {
  name: string;
  sourceType: string;
  enabled: boolean;
  role: string;
  drift?: DriftMark;
  settings: Partial<Record<'as' | 'type' | 'mask' | 'businessName' | 'description', SettingCell>>;
}

export interface OptionRow {
  name: string;
  description: string;
  choices?: string[];
  /** Whether it takes several values, which its text gives with commas between them. */
  isList: boolean;
  value: SettingCell;
}

export interface ObjectDetails extends ObjectId {
  label: string;
  fields: FieldRow[];
  options: OptionRow[];
  key: string[];
  /** Field names, the likeliest first. */
  likelyKey: string[];
  watermarks: string[];
  masks: string[];
}
