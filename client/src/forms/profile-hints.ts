/** A picker of fields that opens at once, and gains what the stored profile knows of each when that arrives. */
import * as vscode from 'vscode';
import { messageOf } from '../../../server/src/protocol/failure';
import type { FieldProfile, Profile } from '../../../server/src/protocol/levels';
import { chooseCatalog } from '../catalogs/choose-catalog';
import { scopeOf } from '../catalogs/job-scope';
import type { Services } from '../jobs/services';
import { counted } from '../common/wording';

/** `value` is the field's name. */
export type FieldItem = vscode.QuickPickItem & { value?: string };
export type ProfileReader = (signal: AbortSignal) => Promise<Profile | null>;

/** Nobody asked for it, so a failure goes no further than the output channel. */
export async function storedProfile(
  services: Services,
  folder: string,
  object: string,
  signal: AbortSignal,
): Promise<Profile | null> {
  if (!vscode.workspace.isTrusted) return null;
  try {
    const scope = await scopeOf(services, await chooseCatalog(services.server, folder));
    const request = { object, stored: true };
    return (await services.jobs.run('Profile', 'profile', request, scope, { quiet: true, signal })).profile;
  } catch (error) {
    if (!signal.aborted) services.output.appendLine(`The profile of ${object} was not read: ${messageOf(error)}`);
    return null;
  }
}

/** Undefined when the user backs out. */
export function pickWithHints(
  items: FieldItem[],
  { title, placeHolder, canPickMany = false }: vscode.QuickPickOptions,
  readProfile: ProfileReader,
): Promise<readonly FieldItem[] | undefined> {
  const picker = vscode.window.createQuickPick<FieldItem>();
  Object.assign(picker, { title, placeholder: placeHolder, canSelectMany: canPickMany, items });
  if (canPickMany) picker.selectedItems = items.filter(({ picked }) => picked);
  const closed = new AbortController();
  void readProfile(closed.signal).then((profile) => profile && !closed.signal.aborted && addHints(picker, profile));
  return new Promise((resolve) => {
    picker.onDidAccept(() => {
      if (!canPickMany && picker.selectedItems.length === 0) return;
      resolve(picker.selectedItems);
      picker.hide();
    });
    picker.onDidHide(() => {
      resolve(undefined);
      closed.abort();
      picker.dispose();
    });
    picker.show();
  });
}

function addHints(picker: vscode.QuickPick<FieldItem>, profile: Profile): void {
  if (profile.rows === 0) return;
  const { items, activeItems, selectedItems } = picker;
  for (const item of items) {
    const field = profile.fields.find(({ name }) => name === item.value);
    if (field) item.description = `${item.description} · ${hint(profile, field)}`;
  }
  // New items clear the cursor and the ticks.
  picker.keepScrollPosition = true;
  picker.items = [...items];
  picker.activeItems = activeItems;
  if (picker.canSelectMany) picker.selectedItems = selectedItems;
}

function hint({ rows, exact }: Profile, { nulls, distinct }: FieldProfile): string {
  const amount = (count: number, noun: string): string => (count > 0 ? counted(count, noun) : `no ${noun}s`);
  const figures = `${amount(rows - nulls - distinct, 'duplicate')}, ${amount(nulls, 'NULL')}`;
  return `${figures} in ${counted(rows, 'profiled row')}${exact ? '' : ' (estimated)'}`;
}
