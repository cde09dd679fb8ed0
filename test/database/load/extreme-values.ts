const RANGE = ['empty', '(,)'];
const MOMENTS = ['4714-11-24 00:00:00 BC', '294276-12-31 23:59:59.999999', '2025-03-30 02:30', 'infinity', '-infinity'];

/** The built-in types that a target takes as they are, each with the values at its edges. */
export const EXTREMES: Record<string, string[]> = {
  boolean: ['t', 'f'],
  smallint: ['-32768', '32767'],
  integer: ['-2147483648', '2147483647'],
  bigint: ['-9223372036854775808', '9223372036854775807'],
  oid: ['0', '4294967295'],
  real: ['1e-45', '3.4028235e38', '-0', 'NaN', '-Infinity'],
  'double precision': ['5e-324', '1.7976931348623157e308', '-0', 'NaN', 'Infinity'],
  numeric: ['9'.repeat(131072), `-0.${'0'.repeat(16382)}1`, '1.500', 'NaN', 'Infinity'],
  'numeric(5,2)': ['-999.99', '0.01'],
  text: ['', '\\N', '\\.', '\t\r\n', '\u{10FFFF}\u0001'],
  'character varying(3)': ['', '🌊🌊 '],
  'character(3)': ['', 'äöü'],
  name: ['', 'n'.repeat(63)],
  '"char"': ['', '\\377'],
  bytea: ['\\x', '\\x00ff5c0a'],
  date: ['4714-11-24 BC', '5874897-12-31', 'infinity', '-infinity'],
  'time without time zone': ['00:00:00.000001', '24:00'],
  'time with time zone': ['00:00+15:59', '24:00-15:59'],
  'timestamp without time zone': MOMENTS,
  'timestamp with time zone': MOMENTS,
  interval: ['178000000 years', '-178000000 years', '-1 mon +2147483647 days -00:00:00.000001'],
  uuid: ['0'.repeat(32), 'f'.repeat(32)],
  json: ['null', '{"a": 1,  "a": 1e400}', '"\\u0000"'],
  jsonb: ['null', '[1.10, 9007199254740993]'],
  jsonpath: ['$', 'strict $.a[*] ? (@ > 1.50)'],
  xml: ['', 'a<b c="&amp;"/>'],
  'bit(9)': ['000000000', '111111111'],
  'bit varying': ['', '0010'],
  inet: ['0.0.0.0/0', 'ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff'],
  cidr: ['::/0', '255.255.255.255/32'],
  macaddr: ['00:00:00:00:00:00', 'ff:ff:ff:ff:ff:ff'],
  macaddr8: ['ff:ff:ff:ff:ff:ff:ff:ff'],
  point: ['(5e-324,-1.7976931348623157e308)', '(NaN,Infinity)'],
  line: ['{0.30000000000000004,-1e308,5e-324}'],
  lseg: ['[(5e-324,-0),(1e308,Infinity)]'],
  box: ['(1e308,1e308),(-1e308,5e-324)'],
  path: ['[(5e-324,1e308)]', '((0,0),(0.1,0.2))'],
  polygon: ['((0,0),(5e-324,1e308),(1,0.1))'],
  circle: ['<(0,0),0>', '<(5e-324,0.1),1e308>'],
  tsvector: ['', "'it''s':1A,16383"],
  tsquery: ['a:*AB <16384> !b'],
  pg_lsn: ['0/0', 'FFFFFFFF/FFFFFFFF'],
  int4range: [...RANGE, '[-2147483648,2147483647)'],
  int8range: [...RANGE, '[-9223372036854775808,9223372036854775807)'],
  numrange: [...RANGE, '(1.50,Infinity]'],
  daterange: [...RANGE, '[-infinity,5874897-12-31)'],
  tsrange: [...RANGE, '["4714-11-24 BC",infinity]'],
  tstzrange: [...RANGE, '["2025-10-26 02:30+02","2025-10-26 02:30+01"]'],
  int4multirange: ['{}', '{(,-2147483648),[2147483647,)}'],
  int8multirange: ['{}', '{(,0),[9223372036854775807,)}'],
  nummultirange: ['{}', '{(,1.0),(1.00,)}'],
  datemultirange: ['{}', '{[-infinity,infinity]}'],
  tsmultirange: ['{}', '{["2025-03-30 02:30",)}'],
  tstzmultirange: ['{}', '{(,"1800-01-01 00:00+00"]}'],
};

/** Those of `EXTREMES` that a major version has. Multiranges and an infinite `numeric` came with 14. */
export function extremesIn(major: number): Record<string, string[]> {
  if (major >= 14) return EXTREMES;
  const kept = Object.entries(EXTREMES).filter(([type]) => !type.endsWith('multirange'));
  const finite = (values: string[]) => values.filter((value) => !value.includes('Infinity'));
  return Object.fromEntries(kept.map(([type, values]) => [type, type.startsWith('num') ? finite(values) : values]));
}

/** Built-in types that mean something only in their own database, and so arrive as text. */
export const LOCAL_EXTREMES: Record<string, string[]> = {
  xid: ['0', '4294967295'],
  xid8: ['18446744073709551615'],
  cid: ['4294967295'],
  tid: ['(4294967295,65535)'],
  pg_snapshot: ['10:20:10,14'],
  txid_snapshot: ['10:20:'],
  refcursor: ['', 'a b'],
  regclass: ['pg_class'],
  regtype: ['integer[]'],
};
