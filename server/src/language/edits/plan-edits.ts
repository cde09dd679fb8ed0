import type { Analysis, Catalog } from '../../catalog/model/model';
import { DEFAULTS, OBJECT_KEYS } from '../../catalog/schema/schema';
import { readValue } from '../../catalog/schema/values';
import type { CatalogFile, Path, TreeNode } from '../../catalog/yaml/tree';
import { groupBy } from '../../common/group-by';
import type { CatalogChange, SettingValue } from '../../protocol/edits';
import { Failure } from '../../protocol/failure';
import { changeField } from './change-field';
import { TextChange } from './detach-aliases';
import { Drafts } from './drafts';
import { raised, replaced } from './nested';
import { ObjectDraft } from './object-draft';
import { nodeOf } from './print';

export type { TextChange };

/** The smallest edits that make the changes, in order within each file. Throws a `Failure` if one can't be made. */
export function planEdits(
  catalog: Catalog,
  analysis: Pick<Analysis, 'objects'>,
  changes: CatalogChange[],
): TextChange[] {
  const drafts = new Drafts(catalog);
  const finders = new Map<string, (name: string) => ObjectDraft>();
  for (const change of changes) {
    if (change.kind === 'key') {
      changeKey(drafts, change.path, change.value);
      continue;
    }
    if (change.kind === 'nested' || change.kind === 'raise') {
      changeNested(drafts, change);
      continue;
    }
    if (change.kind === 'append') {
      drafts.at(change.path).append(nodeOf(change.value));
      continue;
    }
    if (change.kind === 'item') {
      drafts.at(change.path).setItem(change.index, nodeOf(change.value));
      continue;
    }
    const find = finders.get(change.source) ?? objectFinder(catalog, analysis, drafts, change.source);
    finders.set(change.source, find);
    const { value = null } = change;
    changeObject(find(change.object), change.setting, value === null ? undefined : nodeOf(value));
  }
  return drafts.edits();
}

function changeKey(drafts: Drafts, path: Path, value: SettingValue | undefined): void {
  if (path.length === 0) throw new Failure('A change must name a key.');
  if (value !== undefined) return drafts.at(path).set(nodeOf(value));
  for (const draft of drafts.holding(path)) {
    // Under `sources` and `objects`, a name with `null` after it still counts.
    if (!draft.removable && ['sources', 'objects'].includes(path.at(-2) ?? '')) {
      throw new Failure(`"${path.at(-1)}" may come from an alias or \`<<\`. Remove it in the file.`);
    }
    draft.set(undefined);
  }
}

function changeNested(drafts: Drafts, change: Extract<CatalogChange, { kind: 'nested' | 'raise' }>): void {
  const firstList = change.path.findIndex((key) => typeof key === 'number');
  const keys = change.path.slice(0, firstList < 0 ? undefined : firstList).map(String);
  if (change.kind === 'nested' && firstList < 0) return changeKey(drafts, keys, change.value);
  const replace = (old: TreeNode | undefined): TreeNode | undefined => {
    if (change.kind === 'raise') return raised(old, change.index);
    return change.value === undefined ? undefined : nodeOf(change.value);
  };
  const draft = drafts.at(keys);
  draft.set(replaced(draft.value(), change.path.slice(keys.length), replace));
}

/** The text of each file once the changes are made. */
export function editedFiles(
  catalog: Catalog,
  analysis: Pick<Analysis, 'objects'>,
  changes: CatalogChange[],
): CatalogFile[] {
  const edits = groupBy(planEdits(catalog, analysis, changes), ({ file }) => file);
  return [...catalog.documents].map(([name, { text }]) => ({ name, text: applied(text, edits.get(name) ?? []) }));
}

export function applied(text: string, edits: TextChange[]): string {
  const pieces = edits.map((edit, index) => text.slice(edits[index - 1]?.end ?? 0, edit.start) + edit.text);
  return pieces.join('') + text.slice(edits.at(-1)?.end ?? 0);
}

function objectFinder(
  catalog: Catalog,
  analysis: Pick<Analysis, 'objects'>,
  drafts: Drafts,
  source: string,
): (name: string) => ObjectDraft {
  const objects = new Map(analysis.objects.get(source)?.map((object) => [object.name, object]));
  const defaults = catalog.origins.sources.get(source)?.layers.filter(({ kind }) => kind === 'defaults') ?? [];
  const opened = new Map<string, ObjectDraft>();
  return (name) => {
    const object = objects.get(name);
    if (!object) throw new Failure(`Source "${source}" has no object ${name}. Extract its metadata again.`);
    const draft = opened.get(name) ?? new ObjectDraft(object, defaults, drafts);
    opened.set(name, draft);
    return draft;
  };
}

function changeObject(draft: ObjectDraft, setting: Path, value: TreeNode | undefined): void {
  const [key = '', name = '', fieldKey = ''] = setting;
  const length = key === 'fields' ? 3 : key === 'options' ? 2 : 1;
  if (!Object.hasOwn(OBJECT_KEYS, key) || setting.length !== length) {
    throw new Failure(`"${setting.join('.')}" is not a setting of an object.`);
  }
  if (key === 'enabled') draft.setEnabled(readValue(OBJECT_KEYS.enabled, value) ?? DEFAULTS.enabled);
  else
    draft.change(() => (key === 'fields' ? changeField(draft, name, fieldKey, value) : draft.setValue(setting, value)));
}
