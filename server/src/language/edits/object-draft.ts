import { entryName } from '../../catalog/metadata/names';
import type { CatalogObject } from '../../catalog/model/model';
import type { Layer, ObjectOrigins } from '../../catalog/model/origins';
import { DEFAULTS, OBJECT_KEYS } from '../../catalog/schema/schema';
import { readValue } from '../../catalog/schema/values';
import { applyLayers } from '../../catalog/sources/layering';
import type { Path, TreeNode } from '../../catalog/yaml/tree';
import type { Draft } from './draft';
import type { Drafts } from './drafts';
import { isSame, mapOf, nodeOf } from './print';

/** One object's own entries, which are all that a change to it may touch, over the layers that it inherits. */
export class ObjectDraft {
  private readonly inherited: Layer[];
  private readonly own: Draft[];
  private readonly last: Draft;
  private listed: boolean;

  constructor(
    readonly object: CatalogObject,
    sourceLayers: Layer[],
    drafts: Drafts,
  ) {
    const { layers } = object.origins;
    this.listed = layers.length > 0;
    this.inherited = this.listed ? layers.filter(({ kind }) => kind !== 'exact') : sourceLayers;
    this.own = layers.filter(({ kind }) => kind === 'exact').map(({ path, key }) => drafts.at(path, key.file));
    this.last = this.own.at(-1) ?? drafts.at(['sources', object.source.name, 'objects', entryName(object.metadata)]);
    if (this.own.length === 0) this.own.push(this.last);
  }

  origins(): ObjectOrigins {
    const own = this.own.flatMap((draft): Layer[] => {
      const value = draft.value();
      if (!value) return [];
      const key = { ...value, kind: 'scalar', text: '', style: 'plain', source: '' } as const;
      return [{ kind: 'exact', path: [], parts: [], key, value }];
    });
    return applyLayers([...this.inherited, ...own]);
  }

  /** The key in the entry that has it, or else in the last entry. */
  at(path: Path): Draft {
    return (this.own.findLast((draft) => draft.at(path).exists()) ?? this.last).at(path);
  }

  /** Runs a change. An entry switches an object on, so one that this gives its first entry is switched off again. */
  change(work: () => void): void {
    work();
    if (this.listed || !this.last.exists()) return;
    this.listed = true;
    this.setEnabled(false);
  }

  setEnabled(enabled: boolean): void {
    if (!this.listed && !enabled) return;
    if (!this.listed) this.last.set(nodeOf({}));
    this.listed = true;
    const holds = (): boolean =>
      (readValue(OBJECT_KEYS.enabled, this.origins().settings.get('enabled')?.value) ?? DEFAULTS.enabled) === enabled;
    this.settle(this.at(['enabled']), [undefined, nodeOf(enabled)], holds);
  }

  setValue(path: Path, value: TreeNode | undefined): void {
    const [key = '', name] = path;
    const holds = (): boolean => {
      const { settings, options } = this.origins();
      return isSame((name === undefined ? settings.get(key) : options.get(name))?.value, value);
    };
    if (holds()) return;
    if (name !== undefined) this.spellOutReset('options');
    this.settle(this.at(path), value ? [value] : [undefined, nodeOf(null)], holds);
    if (name !== undefined) this.prune('options');
  }

  /** Writes the first of the candidates with which the object comes out right. */
  settle(draft: Draft, candidates: (TreeNode | undefined)[], holds: () => boolean): boolean {
    return (
      holds() ||
      candidates.some((candidate) => {
        draft.set(candidate);
        return holds();
      })
    );
  }

  /** `fields: null` drops all that is inherited, which a map in its place must do name by name. */
  spellOutReset(key: 'fields' | 'options'): void {
    const value = this.at([key]).value();
    if (value?.kind !== 'null' || value.blank) return;
    const names = [...applyLayers(this.inherited)[key].values()].map((origin) => origin.key.text);
    this.at([key]).set(mapOf(names.map((name) => [name, nodeOf(null)])));
  }

  prune(key: 'fields' | 'options'): void {
    const draft = this.at([key]);
    const value = draft.value();
    if (draft.removable && value?.kind === 'map' && value.entries.length === 0) draft.set(undefined);
  }
}
