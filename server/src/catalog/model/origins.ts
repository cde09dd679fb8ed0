/** Where the catalog's settings are written. */
import type { NamePart } from '../../common/name-pattern';
import type { Entry, Path, ScalarNode, TreeNode } from '../yaml/tree';

export interface CatalogOrigins {
  target?: Entry;
  connections: Map<string, Entry>;
  parameters: Map<string, Entry>;
  maskSecret?: Entry;
  openLineage?: Entry;
  /** The entries under `settings.levels`. */
  levels: Map<string, Entry>;
  /** The entries under `settings.temporal`. */
  temporal: Map<string, Entry>;
  sources: Map<string, SourceOrigins>;
  /** Each warehouse's entries, by key. */
  warehouses: Map<string, Map<string, Entry>>;
  replications: Map<string, ReplicationOrigins>;
  templates: Map<string, Section>;
  workspaces: Map<string, Section>;
  batches: Map<string, Section>;
  notifications: Map<string, Section>;
}

/** A named part of the catalog. */
export interface Section {
  /** Its name, in the first file that has it. */
  key: ScalarNode;
  /** Of all files. */
  entries: Entry[];
}

export interface ReplicationOrigins {
  /** The replication's name, in the first file that has it. */
  key: ScalarNode;
  settings: Entry[];
  /** The entries under `tables`, of all files. */
  tables: Entry[];
}

export interface SourceOrigins {
  /** The source's name, in the first file that has it. */
  key: ScalarNode;
  settings: Map<string, Entry>;
  /** The items under `references`, of all files. */
  references: TreeNode[];
  /** In the order in which they apply: defaults, globs, exact entries. */
  layers: Layer[];
}

/** A source's `defaults`, or an entry under its `objects`, as one file gives it. */
export interface Layer extends Entry {
  kind: 'defaults' | 'glob' | 'exact';
  path: Path;
  /** Empty for `defaults`, and for a name that is not well formed. */
  parts: NamePart[];
}

export interface Origin extends Entry {
  layer: Layer;
}

export interface ObjectOrigins {
  /** The layers that apply, the last one winning. None where no entry matches the object. */
  layers: Layer[];
  /** The entry in force for each key but `fields` and `options`; absent where the default holds. */
  settings: Map<string, Origin>;
  options: Map<string, Origin>;
  /** Every entry under `fields` that is in force, in order, whether or not the object has that field. */
  fields: Origin[];
}
