import { nearestName } from '../diagnostics/wording';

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

/** The types that a column can have without a schema's name, the everyday ones first. */
const BUILT_IN =
  `text integer bigint numeric boolean date timestamp timestamptz varchar smallint decimal real float time
  interval uuid json jsonb bytea character char int bool dec nchar int2 int4 int8 float4 float8 money bpchar name timetz
  bit varbit xml jsonpath inet cidr macaddr macaddr8 point line lseg box path polygon circle tsvector tsquery
  int4range int8range numrange daterange tsrange tstzrange int4multirange int8multirange nummultirange datemultirange
  tsmultirange tstzmultirange oid tid xid xid8 cid pg_lsn pg_snapshot txid_snapshot refcursor aclitem int2vector oidvector
  regclass regcollation regconfig regdictionary regnamespace regoper regoperator regproc regprocedure regrole regtype`.split(
    /\s+/,
  );
const OF_SEVERAL_WORDS = [
  'double precision',
  'character varying',
  'timestamp with time zone',
  'timestamp without time zone',
];

/** What other databases call them. */
const FOREIGN_NAMES = new Map(
  Object.entries({
    string: 'text',
    double: 'double precision',
    number: 'numeric',
    datetime: 'timestamp',
    tinyint: 'smallint',
    blob: 'bytea',
  }),
);

/** Whether no target can have this well-formed type. Only the target knows of one with a schema. */
export function lacksType(text: string): boolean {
  const name = /^_?(\w+) ?(?:$|[([])/.exec(text)?.[1];
  return name !== undefined && !BUILT_IN.includes(name.toLowerCase());
}

/** The type that was most likely meant, with the same length and brackets. */
export function nearestType(text: string): string | undefined {
  const [, name = '', rest = ''] = /^(.*?)( ?[([].*)?$/s.exec(text) ?? [];
  const near = FOREIGN_NAMES.get(name.toLowerCase()) ?? nearestName(name, [...BUILT_IN, ...OF_SEVERAL_WORDS]);
  return near !== undefined && isTargetType(near + rest) ? near + rest : undefined;
}
