/** Changes to a catalog, said by meaning. The language server turns them into the smallest text edits. */

export type SettingValue = string | boolean | null | SettingValue[] | { [key: string]: SettingValue };

/** The keys, and the positions in lists, that lead from a file's root to a value. */
export type EntryPath = readonly (string | number)[];

export type CatalogChange =
  /** Writes the key at `path`, in the file that has it or its nearest parent. With no `value`, removes it. */
  | { kind: 'key'; path: string[]; value?: SettingValue }
  /** Adds `value` to the end of the list at `path`, which is started where there is none. */
  | { kind: 'append'; path: string[]; value: SettingValue }
  /** Puts `value` in the place of one item of the list at `path`. */
  | { kind: 'item'; path: string[]; index: number; value: SettingValue }
  /** As `key`, through lists too. A position past a list's end adds an item. */
  | { kind: 'nested'; path: EntryPath; value?: SettingValue }
  /** Moves one item of the list at `path` up by one. */
  | { kind: 'raise'; path: EntryPath; index: number }
  /**
   * Makes a setting of one object come out as `value`, whatever it inherits, and leaves its other settings and all other
   * objects as they are. With no `value`, the setting goes back to its built-in default. `object` is the object's full
   * name, and `setting` a path such as `['watermark']`, `['fields', 'card', 'enabled']` or `['options', 'rowSecurity']`.
   */
  | { kind: 'object'; source: string; object: string; setting: string[]; value?: SettingValue };

/** Lines and characters are counted from 0, as the editor counts them. */
export interface TextPosition {
  line: number;
  character: number;
}

export interface FileEdits {
  /** The file's name within the catalog's folder. */
  file: string;
  /** The text that the edits were planned on. They fit no other. */
  text: string;
  edits: { range: { start: TextPosition; end: TextPosition }; newText: string }[];
}

export interface EditRequests {
  /** Changes nothing itself. It fails with a message for the user where a change cannot be made. */
  'tidemark/planEdits': { params: { folder: string; changes: CatalogChange[] }; result: FileEdits[] };
}
