/** The keys of an item under an object's `checks`. */
import * as z from 'zod';
import { key, naming } from './schema-keys';
import * as value from './values';

export const CHECK_KINDS = ['notNull', 'unique', 'condition', 'minRows'] as const;

export const CHECK_KEYS = {
  notNull: key(naming('checkField', value.names), 'No row may have NULL in one of these fields.'),
  unique: key(
    naming('checkField', value.names),
    'No two rows may have the same values in all these fields. A row with a NULL there passes.',
  ),
  condition: key(naming('condition', value.name), 'A PostgreSQL condition. A row fails it on false, and not on NULL.'),
  minRows: key(value.count, 'The table must have at least this many rows.'),
  severity: key(
    value.describedChoice({ error: 'The load is rolled back.', warning: 'The load commits, with a warning.' }),
    'What happens when the check fails.',
    'error',
  ),
};

export const checks = z.array(z.strictObject(CHECK_KEYS).partial());
