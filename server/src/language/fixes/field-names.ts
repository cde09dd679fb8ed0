/** What a field's name says of its meaning. */

const TIME = 'at|on|date|datetime|time|timestamp|stamp|ts|dt|dttm|tstamp|utc|gmt|epoch|ms';
const COUNTER = 'seq|sequence|id|no|number';
const FILLER = `(?:${TIME}|${COUNTER}|last|row|record|rec|sys|system|db|etl|src|source|when|of)*`;
const CHANGED = new RegExp(
  `^${FILLER}(?:updated?|upd|modified|modify|modification|mod|changed?|edit(?:ed)?|write|touched|mtime|rowversion)${FILLER}$`,
);
const ADDED = new RegExp(
  `^${FILLER}(?:created?|creation|insert(?:ed)?|added|log(?:ged)?|recorded|received|occurred|ingested|loaded|event|ctime)${FILLER}$`,
);
const ONLY_TIME = new RegExp(`^(?:${TIME})+$`);
/** An integer named `change` or `updated` is an amount or a flag. */
const CLOCK_OR_COUNTER = new RegExp(`(?:${TIME}|seq|sequence|rowversion|changeid|lastmodified|lastupdated?)$`);

const BUSINESS_VALUE =
  /birth|\b(?:dob|bday|born|death|hired?|hiredate|due|duedate|expir[a-z]*|deadline|until|valid|effective|anniversary|scheduled|planned|quantity|qty|count|amount|total|price|cost|year|age|duration|length|size|weight|by)\b/;

const IDENTIFIER = /^(?:id|key|code|no|nr|num|number|uuid|guid|rowid|rowguid|pk|sku|isbn|line)$/;
const NO_IDENTIFIER = /\b(?:phone|fax|mobile|zip|postal|post|area|house|status|error|api|secret|card)\b (?!id$)/;

/** `customer_id`, `CustomerID` and `Customer Id` have the same words. */
function wordsOf(name: string): string[] {
  return name
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .toLowerCase()
    .split(/[^\p{L}\p{N}]+/u)
    .filter(Boolean);
}

/** How a field can name its own table's row: `categories` as `category`, `sales_orders` as `order` too. */
function rowNames(table: string): string[] {
  const words = wordsOf(table.replace(/\.[ct]sv(?:\.gz)?$/i, ''));
  return [words.join(''), words.at(-1) ?? '']
    .flatMap((name) => [name, name.replace(/ies$/, 'y'), name.replace(/s$/, ''), name.replace(/es$/, '')])
    .filter(Boolean);
}

/**
 * Whether the name is that of a stamp of the whole row. Every word has to fit, since `password_changed_at` and
 * `updated_by` are no such thing.
 */
export function stampOf(name: string, table: string): { role: 'changed' | 'added'; fitsInteger: boolean } | undefined {
  const whole = wordsOf(name).join('');
  const rests = rowNames(table).flatMap((row) => (whole.startsWith(row) ? whole.slice(row.length) : []));
  const spellings = [whole, ...rests];
  const fitsInteger = CLOCK_OR_COUNTER.test(whole);
  if (spellings.some((spelling) => CHANGED.test(spelling))) return { role: 'changed', fitsInteger };
  if (isBusinessValue(name)) return undefined;
  const isAdded = spellings.some((spelling) => ADDED.test(spelling) || ONLY_TIME.test(spelling));
  return isAdded ? { role: 'added', fitsInteger } : undefined;
}

/** A date or a number that is about the row's subject, and says nothing of when the row was written. */
export function isBusinessValue(name: string): boolean {
  return BUSINESS_VALUE.test(wordsOf(name).join(' '));
}

/** `id` and `order_id` are the `own` identifiers of `orders`, where `customer_id` is that of something `other`. */
export function identifierOf(name: string, table: string): 'own' | 'other' | undefined {
  const words = wordsOf(name);
  const rows = rowNames(table);
  if (rows.some((row) => words.join('') === `${row}id`)) return 'own';
  const [last = '', stem] = [words.at(-1), words.slice(0, -1).join('')];
  if (!IDENTIFIER.test(last)) return undefined;
  if (rows.includes(stem) || (stem === '' && /id$|^pk$/.test(last))) return 'own';
  return NO_IDENTIFIER.test(words.join(' ')) ? undefined : 'other';
}
