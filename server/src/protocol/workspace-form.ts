/** What the Populate Workspace form asks the language server, and what its page asks of its panel. */
import type { Problem } from './catalogs';
import type { RunReport } from './runs';

/** A value as the catalog spells it. */
export type Written = string | Written[] | { [key: string]: Written };

export interface WorkspaceSetting {
  /** Its key under the workspace. */
  name: string;
  description: string;
  choices?: string[];
  own?: Written;
  /** What the workspace's template sets over it. */
  fromTemplate?: Written;
  fallback?: string;
  problems: Problem[];
}

export interface FormTable {
  /** The full name of the source object. */
  object: string;
  schema: string;
  table: string;
  /** All of them apply. `where` is the object's own. */
  filters: { kind: 'where' | 'global' | 'table'; text: string }[];
  /** Of a subset: which rows it has before any reference is followed. */
  start?: 'filtered' | 'whole' | 'none';
  /** Such as "5% of them". */
  sample?: string;
  masks: { field: string; mask: string; through?: string }[];
  skipped?: string;
}

export interface WorkspaceForm {
  name: string;
  /** The sandbox's connection; absent for the built-in database. */
  connection?: string;
  overwrites: boolean;
  settings: WorkspaceSetting[];
  /** With their enabled objects, named as `schemas` takes them. */
  sources: { name: string; objects: string[] }[];
  tables: FormTable[];
  /** Those that a copied table's filter uses and the catalog gives no value. */
  missingParameters: string[];
  /** Those that are not about one of the settings. */
  problems: Problem[];
}

export interface WorkspaceFormRequests {
  'tidemark/workspaceNames': { params: { folder: string }; result: string[] };
  'tidemark/workspaceForm': { params: { folder: string; workspace: string }; result: WorkspaceForm | null };
}

export type PopulateAction = 'createStructure' | 'populate' | 'createBatch' | 'executeBatch' | 'useTemplate';

export interface PopulatePage {
  calls: {
    form: { params: null; result: WorkspaceForm | null };
    /** With no `value`, the key is taken out. */
    change: { params: { name: string; value?: Written }; result: void };
    /** Null when the user backs out. */
    pickObjects: { params: { source: string; chosen: string[] }; result: string[] | null };
    /** A dry run. Null when the user backs out. */
    count: { params: null; result: RunReport | null };
    act: { params: PopulateAction; result: void };
  };
  events: 'changed';
}
