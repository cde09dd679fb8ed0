const NAME = '[a-z_][a-z0-9_]*';
const MODIFIER = '(?: ?\\( ?\\d{1,8} ?(?:, ?-?\\d{1,4} ?)?\\))?';
const INTERVAL_UNIT = '(?:year|month|day|hour|minute|second)';

/** Types of several words are spelt out, or `text primary key` would pass for one. */
const BASE_TYPES = [
  `(?:${NAME}\\.)?${NAME}${MODIFIER}`,
  'double precision',
  `(?:character|char|bit) varying${MODIFIER}`,
  `time(?:stamp)?${MODIFIER} with(?:out)? time zone`,
  `interval ${INTERVAL_UNIT}(?: to ${INTERVAL_UNIT})?${MODIFIER}`,
];
const TYPE = new RegExp(`^(?:${BASE_TYPES.join('|')})(?: ?\\[\\d{0,8}\\]){0,6}$`, 'i');

/** These make a column with a sequence, and can't be cast to. */
const SERIAL = /^(?:small|big)?serial[248]?\b/i;

/** Whether the text can only be read as a type's name, and so is safe in SQL. The type need not exist. */
export function isTargetType(text: string): boolean {
  return TYPE.test(text) && !SERIAL.test(text);
}
