/** The keys under `notifications`. */
import * as z from 'zod';
import type { NotificationEvent } from '../../protocol/operations';
import { key } from './schema-keys';
import * as value from './values';

export const CHANNEL_KINDS = ['webhook', 'slack', 'email'] as const;

const event = value.describedChoice<NotificationEvent>({
  failed: 'A run failed, was aborted, could not start or lost its process.',
  recovered: 'Something that had failed has succeeded.',
  succeeded: 'A run succeeded.',
  drift: "A run met a change of a source's structure.",
  stale: 'The scheduler found something stale. It is told once, until that succeeds again.',
});

const events = z.preprocess(
  (given) => (Array.isArray(given) ? (given as unknown[]) : [given]),
  z.array(event).min(1, { error: 'one or more events' }),
);

export const EMAIL_KEYS = {
  server: key(value.text, 'The mail server, as `smtp://user:${PASSWORD}@host:587` or `smtps://...`.'),
  from: key(value.name, "The sender's address."),
  to: key(value.names, 'One address, or a list.'),
};

export const NOTIFICATION_KEYS = {
  webhook: key(value.text, "A URL that gets the run's JSON by POST, as `${NAME}`. An empty one turns it off."),
  slack: key(value.text, "The URL of a Slack app's incoming webhook, as `${NAME}`. An empty one turns it off."),
  email: key(z.strictObject(EMAIL_KEYS).partial(), 'Sends a mail. An empty `server` turns it off.'),
  on: key(
    value.annotated(events, { choices: event.meta()?.choices, choiceDescriptions: event.meta()?.choiceDescriptions }),
    'The events to tell of.',
    'failed',
  ),
};
