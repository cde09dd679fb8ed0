import { DEFAULTS, FIELD_KEYS } from '../../catalog/schema/schema';
import { readValue } from '../../catalog/schema/values';
import { fieldsMatching, isFieldGlob, resolveFields } from '../../catalog/sources/resolve-fields';
import type { TreeNode } from '../../catalog/yaml/tree';
import type { FieldMetadata } from '../../db/common/metadata';
import { Failure } from '../../protocol/failure';
import type { ObjectDraft } from './object-draft';
import { isSame, mapOf, nodeOf, pairsOf } from './print';

type Settings = Map<string, TreeNode>;

/** Tries ever fuller entries for the field against the catalog's own rules, since a mere mention can switch it on. */
export function changeField(draft: ObjectDraft, name: string, key: string, value: TreeNode | undefined): void {
  const { fields } = draft.object.metadata;
  const field = fields.find((each) => each.name === name);
  if (!field) throw new Failure(`${draft.object.name} has no field "${name}". Extract its metadata again.`);
  const wanted = withKey(settingsOf(draft, field), key, value ?? fallbackOf(key));
  const holds = (): boolean => {
    const now = settingsOf(draft, field);
    return Object.keys(FIELD_KEYS).every((each) => isSame(now.get(each), wanted.get(each)));
  };
  if (holds()) return;

  draft.spellOutReset('fields');
  const mention = draft
    .origins()
    .fields.filter(({ layer, key: { text } }) => layer.kind === 'exact' && !isFieldGlob(text, fields))
    .findLast(({ key: { text } }) => fieldsMatching(text, fields).includes(field));
  const entry = draft.at(['fields', mention?.key.text ?? (name === '*' ? '"*"' : name)]);
  const old = entry.value();
  const own = old?.kind === 'scalar' ? new Map([['enabled', old]]) : pairsOf(old);
  const stated = withKey(own, key, wanted.get(key) ?? nodeOf(null));
  const candidates = [
    withKey(own, key, undefined),
    stated,
    withKey(stated, 'enabled', wanted.get('enabled')),
    new Map(Object.keys(FIELD_KEYS).map((each) => [each, wanted.get(each) ?? nodeOf(null)])),
  ].map((settings) => entryFor(settings, old));
  if (!draft.settle(entry, candidates, holds)) {
    throw new Failure(`Can't set "${key}" of field "${name}" in ${draft.object.name}. Change it in the file.`);
  }
  draft.prune('fields');
}

function fallbackOf(key: string): TreeNode | undefined {
  return key === 'enabled' ? nodeOf(DEFAULTS.enabled) : undefined;
}

function settingsOf(draft: ObjectDraft, field: FieldMetadata): Settings {
  const resolved = resolveFields(draft.object.metadata.fields, draft.origins().fields);
  const origins = resolved.find(({ metadata }) => metadata === field)?.origins;
  const settings: Settings = new Map([...(origins ?? [])].map(([key, { value }]) => [key, value]));
  return settings.set('enabled', nodeOf(readValue(FIELD_KEYS.enabled, settings.get('enabled')) ?? DEFAULTS.enabled));
}

function withKey(settings: Settings, key: string, value: TreeNode | undefined): Settings {
  const copy = new Map(settings);
  if (value) copy.set(key, value);
  else copy.delete(key);
  return copy;
}

/** The short form where it says enough, unless the long one is already written. */
function entryFor(settings: Settings, old: TreeNode | undefined): TreeNode | undefined {
  if (settings.size === 0) return undefined;
  const enabled = settings.get('enabled');
  return settings.size === 1 && enabled?.kind === 'scalar' && old?.kind !== 'map' ? enabled : mapOf(settings);
}
