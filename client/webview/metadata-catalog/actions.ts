import type { SettingValue } from '../../../server/src/protocol/edits';
import type { ObjectId } from '../../../server/src/protocol/grid';
import type { PickedSetting } from '../../../server/src/protocol/webviews';
import { Page } from '../shared/page';

export const page = new Page<'metadata-catalog'>();

export function idOf({ source, object }: ObjectId): ObjectId {
  return { source, object };
}

export function change(objects: ObjectId[], setting: string[], value: SettingValue | undefined): Promise<void> {
  page.clearError();
  return page.call(
    'change',
    objects.map((object) => ({ kind: 'object', ...idOf(object), setting, value })),
  );
}

export function pick(objects: ObjectId[], setting: PickedSetting): Promise<void> {
  page.clearError();
  return page.call('pick', { setting, objects: objects.map(idOf) });
}

export function changeLevel(objects: ObjectId[]): Promise<void> {
  page.clearError();
  return page.call('level', objects.map(idOf));
}

export function travel(direction: 'undo' | 'redo'): Promise<void> {
  page.clearError();
  return page.call('history', direction);
}
