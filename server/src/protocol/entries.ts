/** What the editor asks in order to change any part of a catalog by lists and prompts. */
import type { Problem } from './catalogs';
import type { CatalogChange, EntryPath } from './edits';

/** The catalog as it would be after changes that are not written yet. */
export interface DraftParams {
  folder: string;
  changes: CatalogChange[];
}

export interface EntryRequests {
  /** With `open`, a place that takes either a text or more is shown as the latter. */
  'tidemark/entryPage': { params: DraftParams & { path: EntryPath; open?: boolean }; result: EntryPage };
  /** Why the text can't be the value at `path`, or with `isName` a name under it. */
  'tidemark/entryProblem': {
    params: { folder: string; path: EntryPath; text: string; isName?: boolean };
    result: string | null;
  };
  /** The key under `objects` that is an object's own, or would be. */
  'tidemark/objectEntry': { params: { folder: string; source: string; object: string }; result: EntryPath | null };
  'tidemark/review': { params: DraftParams; result: Review };
}

export interface EntryPage {
  /** A map has fixed `keys` or free `names`. `choices` is a list whose items are ticked. */
  kind: 'keys' | 'names' | 'items' | 'choices' | 'text';
  description?: string;
  isSet: boolean;
  rows: { key: string | number; value?: string; fallback?: string; description?: string }[];
  /** What is written, for `choices` and `text`. */
  values: string[];
  /** Values, or for `names` the names that could be added. */
  offers: { label: string; detail?: string }[];
  /** No other value than those on offer is valid. */
  isClosed: boolean;
  /** It may also be a map or a list. */
  canOpen: boolean;
  /** An empty list, or for `names` a name with no settings, means something. */
  takesEmpty: boolean;
  /** Its text is kept out of the file. */
  isSecret: boolean;
}

export interface Review {
  /** Those that the changes would add. */
  problems: Problem[];
  /** What would be rebuilt, removed or left behind, a sentence each. */
  consequences: string[];
  /** Each `${NAME}` that nothing would refer to any more. */
  unusedVariables: string[];
  /** The changes bring the first mask that needs `settings.maskSecret`. */
  needsMaskSecret: boolean;
}
