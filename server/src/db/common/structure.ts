/** What a copy of an object needs to work as a table. Loads never ask for it, and no metadata file holds it. */
import type { ObjectName } from './metadata';

export interface ObjectStructure extends ObjectName {
  /** Those that are not unique, over whole fields. */
  indexes: string[][];
  foreignKeys: ForeignKey[];
  defaults: { field: string; value: FieldDefault }[];
}

export interface ForeignKey {
  fields: string[];
  parent: ObjectName;
  parentFields: string[];
  onUpdate: ReferenceAction;
  onDelete: ReferenceAction;
  deferrable?: 'immediate' | 'deferred';
}

/** `computed` is whatever else the source fills in by itself. A constant is PostgreSQL's text for the value. */
export type FieldDefault = { kind: 'id' | 'now' | 'uuid' | 'computed' } | { kind: 'constant'; text: string };

const ACTIONS = ['no action', 'restrict', 'cascade', 'set null', 'set default'] as const;
export type ReferenceAction = (typeof ACTIONS)[number];

export function referenceAction(name: string): ReferenceAction {
  return ACTIONS.find((action) => action === name.toLowerCase()) ?? 'no action';
}

const NOW =
  /^(now|current_(timestamp|date|time)|localtime(stamp)?|curdate|(transaction|statement|clock)_timestamp)(\(\d?\))?$/i;
const SQLITE_NOW = /^(datetime|date)\('now'\)$/i;
const UUID = /^(\w+\.)?(uuid|gen_random_uuid|uuid_generate_v[14]|uuidv[47])\(\)$/i;

/** Reads the expressions that the dialects spell alike. No expression of a source is ever run in a sandbox. */
export function defaultOf(expression: string): FieldDefault {
  if (NOW.test(expression) || SQLITE_NOW.test(expression)) return { kind: 'now' };
  if (UUID.test(expression)) return { kind: 'uuid' };
  if (/^([-+]?\d+(\.\d+)?|true|false)$/i.test(expression)) return { kind: 'constant', text: expression };
  const quoted = /^'((?:[^']|'')*)'$/.exec(expression)?.[1];
  return quoted === undefined ? { kind: 'computed' } : { kind: 'constant', text: quoted.replaceAll("''", "'") };
}
