import * as z from 'zod';
import { MASKS } from '../model/masks';
import { key } from './schema-keys';
import * as value from './values';

export const mask = z.union([
  value.describedChoice(MASKS),
  z.strictObject({ value: key(value.text, 'The constant that takes the place of every value but NULL.') }),
]);
