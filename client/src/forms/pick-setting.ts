import * as vscode from 'vscode';
import type { SettingValue } from '../../../server/src/protocol/edits';
import type { ObjectDetails } from '../../../server/src/protocol/grid';
import type { PickedSetting } from '../../../server/src/protocol/webviews';
import { withoutIcons } from '../common/wording';
import { pickWithHints, type FieldItem, type ProfileReader } from './profile-hints';

/** No `value` stands for the setting's default. */
export interface Picked {
  value?: SettingValue;
}
type Item = vscode.QuickPickItem & Picked;

const MERGE_STRATEGIES = {
  full: 'Mirrors the source, deletions included',
  incremental: 'Reads on from the watermark, and merges by key',
  history: 'Keeps every version of a row, with the times between which it held',
};
const ADVANCED_STRATEGIES = {
  fullDedupe: "Reads every row, and keeps each key's newest",
  direct: 'Each row read replaces the stored one with its key',
  append: 'Adds the rows read to those already there',
};
const DELETES = {
  hard: 'Removes the row of a key that has left the source',
  soft: 'Keeps that row, with the time in _deleted_at',
  ignore: 'Keeps that row as it is',
};
const LOAD_STRATEGIES = {
  full: 'Takes every change',
  incremental: 'Reads on from the watermark',
  log: "Takes every change, from the database's log",
};

export function showsAdvancedOptions(): boolean {
  return vscode.workspace.getConfiguration('tidemark').get('advancedOptions', false);
}

/** Asks for a setting's value. Undefined when the user backs out. */
export async function pickSetting(
  setting: PickedSetting,
  details: ObjectDetails,
  subject: string,
  readProfile: ProfileReader,
): Promise<Picked | undefined> {
  const ask = (title: string, items: Item[]): Thenable<Item | undefined> =>
    vscode.window.showQuickPick(items, { title: `${title} of ${subject}` });
  switch (setting) {
    case 'mergeStrategy':
      return ask(
        'Merge strategy',
        choices({ ...MERGE_STRATEGIES, ...(showsAdvancedOptions() && ADVANCED_STRATEGIES) }),
      );
    case 'loadStrategy':
      return ask('Load strategy', [
        ...choices(LOAD_STRATEGIES),
        { label: 'Default', description: 'Follows from the merge strategy' },
      ]);
    case 'deletes':
      return ask('Deletes', [
        ...choices(DELETES),
        { label: 'Default', description: 'hard for a full or log load, and else ignore' },
      ]);
    case 'watermark':
      return pickWatermark(details, subject, readProfile);
    case 'candidateKey':
      return pickKey(details, subject, readProfile);
  }
}

async function pickWatermark(
  details: ObjectDetails,
  subject: string,
  readProfile: ProfileReader,
): Promise<Picked | undefined> {
  const items = [...fieldItems(details, details.watermarks), { label: 'No watermark' }];
  return (await pickWithHints(items, { title: `Watermark of ${subject}` }, readProfile))?.[0];
}

async function pickKey(
  details: ObjectDetails,
  subject: string,
  readProfile: ProfileReader,
): Promise<Picked | undefined> {
  const enabled = details.fields.filter((field) => field.enabled).map(({ name }) => name);
  const names = [...new Set([...details.key, ...details.likelyKey, ...enabled])];
  const items = fieldItems(details, names).map((item) => ({ ...item, picked: details.key.includes(item.value) }));
  const options = {
    title: `Candidate key of ${subject}`,
    placeHolder: "Tick the fields that identify a row, or none to use the source's own key",
    canPickMany: true,
  };
  const picked = await pickWithHints(items, options, readProfile);
  return picked && { value: picked.length > 0 ? picked.flatMap(({ value }) => value ?? []) : undefined };
}

function choices(descriptions: Record<string, string>): Item[] {
  return Object.entries(descriptions).map(([value, description]) => ({ label: value, description, value }));
}

function fieldItems({ fields }: ObjectDetails, names: string[]): (FieldItem & { value: string })[] {
  const types = new Map(fields.map(({ name, sourceType }) => [name, sourceType]));
  return names.map((value) => ({
    label: withoutIcons(value),
    description: withoutIcons(types.get(value) ?? ''),
    value,
  }));
}
