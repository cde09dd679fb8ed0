/** What a copy of an object needs to work as a table. Loads never ask for it, and no metadata file holds it. */
import type { KeyReference, ObjectName } from './metadata';

export interface ObjectStructure extends ObjectName {
  /** Those that are not unique, over whole fields. */
  indexes: string[][];
  foreignKeys: ForeignKey[];
  defaults: { field: string; value: FieldDefault }[];
  /** The unique keys that are deferrable, or take NULLs for equal. */
  keyRules?: { fields: string[]; nullsNotDistinct: boolean; deferrable?: ForeignKey['deferrable'] }[];
  /** Checks, exclusion constraints and the indexes that `indexes` and the keys can't describe. */
  definitions?: Definition[];
  /** `portable` says that the expression is PostgreSQL's. */
  generated?: { field: string; expression: string; portable: boolean }[];
  /** The fields of an enum or of `citext`, or of an array of one. */
  ownTypes?: OwnType[];
  /** Whatever else it has, such as "the trigger audit". */
  others?: string[];
}

/** PostgreSQL's own text for something of a table, which calls no volatile function. */
export interface Definition {
  kind: 'constraint' | 'index' | 'unique index';
  name: string;
  /** What follows a constraint's name, or an index's table. */
  text: string;
}

export interface OwnType {
  field: string;
  name: string;
  /** As definitions spell it. */
  qualified: string;
  isArray: boolean;
  /** Absent for `citext`. */
  labels?: string[];
}

export interface ForeignKey extends KeyReference {
  onUpdate: ReferenceAction;
  onDelete: ReferenceAction;
  /** The only fields that `onDelete` sets. */
  setOnDelete?: string[];
  matchFull?: boolean;
  deferrable?: 'immediate' | 'deferred';
}

/** `computed` is whatever else the source fills in by itself. A constant is PostgreSQL's text for the value. */
export type FieldDefault =
  | { kind: 'now' | 'uuid' | 'computed' }
  /** With the name of its sequence, where other fields draw on that too. */
  | { kind: 'id'; shared?: string }
  | { kind: 'constant'; text: string };

const ACTIONS = ['no action', 'restrict', 'cascade', 'set null', 'set default'] as const;
export type ReferenceAction = (typeof ACTIONS)[number];

export function referenceAction(name: string): ReferenceAction {
  return ACTIONS.find((action) => action === name.toLowerCase()) ?? 'no action';
}

const NOW =
  /^(now|current_(timestamp|date|time)|localtime(stamp)?|curdate|(transaction|statement|clock)_timestamp)(\(\d?\))?$/i;
const SQLITE_NOW = /^(datetime|date)\('now'\)$/i;
const UUID = /^(\w+\.)?(uuid|gen_random_uuid|uuid_generate_v[14]|uuidv[47])\(\)$/i;

/** Reads the expressions that the dialects spell alike. */
export function defaultOf(expression: string): FieldDefault {
  if (NOW.test(expression) || SQLITE_NOW.test(expression)) return { kind: 'now' };
  if (UUID.test(expression)) return { kind: 'uuid' };
  if (/^([-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|true|false)$/i.test(expression))
    return { kind: 'constant', text: expression };
  const hex = /^x'([\da-f]*)'$/i.exec(expression)?.[1];
  if (hex !== undefined) return { kind: 'constant', text: `\\x${hex}` };
  const quoted = /^'((?:[^']|'')*)'$/.exec(expression)?.[1];
  return quoted === undefined ? { kind: 'computed' } : { kind: 'constant', text: quoted.replaceAll("''", "'") };
}
