import type { Notification } from '../model/operations';
import { EMAIL_KEYS, NOTIFICATION_KEYS } from '../schema/notification-schema';
import { readValue } from '../schema/values';
import { entriesUnder, valueOf, type Entry } from '../yaml/tree';

/** Takes what is valid of a notification; the checks report the rest. */
export function readNotification(name: string, entries: Entry[]): Notification {
  return {
    name,
    on: readValue(NOTIFICATION_KEYS.on, valueOf(entries, 'on')) ?? ['failed'],
    channel: readChannel(entries),
  };
}

function readChannel(entries: Entry[]): Notification['channel'] {
  for (const kind of ['webhook', 'slack'] as const) {
    const url = readValue(NOTIFICATION_KEYS[kind], valueOf(entries, kind));
    if (url !== undefined) return { kind, url };
  }
  const email = entriesUnder(entries, 'email');
  const url = readValue(EMAIL_KEYS.server, valueOf(email, 'server'));
  const from = readValue(EMAIL_KEYS.from, valueOf(email, 'from'));
  const to = readValue(EMAIL_KEYS.to, valueOf(email, 'to'));
  return url !== undefined && from !== undefined && to ? { kind: 'email', url, from, to } : undefined;
}
