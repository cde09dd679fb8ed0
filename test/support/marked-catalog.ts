import assert from 'node:assert/strict';
import { analyseCatalog } from '../../server/src/catalog/analyse-catalog';
import { parseCatalog } from '../../server/src/catalog/parse-catalog';
import { queryDigest } from '../../server/src/catalog/sources/queries';

const TYPES = { int: 'integer', timestamptz: 'timestamp with time zone', timestamp: 'timestamp without time zone' };

/** `table('public.t', 'id int!, v text')`: `!` marks a field that is never NULL. */
export function table(name, fields, more = {}) {
  const [schema, ...rest] = name.split('.');
  return {
    schema,
    name: rest.join('.'),
    kind: 'table',
    fields: fields.split(', ').map((field) => {
      const [, fieldName, type, required] = /^(.+) (\S+?)(!?)$/.exec(field);
      return { name: fieldName, type, targetType: TYPES[type] ?? type, nullable: !required };
    }),
    ...more,
  };
}

/** A query object as `extract` records it. */
export function recordedQuery(name, text, fields) {
  return table(`.${name}`, fields, { schema: undefined, kind: 'query', query: { digest: queryDigest({ text }) } });
}

export const SHOP = [
  table('public.customers', 'id int!, name text, email text, card text, at timestamptz', { primaryKey: ['id'] }),
  table('public.orders', 'id int!, status text, größe int, day date, at timestamptz', { primaryKey: ['id'] }),
  table('public.log_a', 'line text, at timestamp'),
  table('public.log_b', 'line text, at timestamp'),
];

/** A whole catalog file around the lines of the source `shop`. */
export function source(lines) {
  return `connections:\n  shop: embedded:shop\nsources:\n  shop:\n${lines.replace(/^/gm, '    ')}\n`;
}

/** A whole catalog file around the entries under the `objects` of the source `shop`. */
export function entries(lines) {
  return source(`objects:\n${lines.replace(/^/gm, '  ')}`);
}

/**
 * Asserts that a catalog has just the diagnostics marked in it as `«code|text»`, at just those places.
 * `marked` is one file's text, or texts by file name. `tables` is the metadata by source.
 */
export function check(marked, tables = { shop: SHOP }) {
  const texts = typeof marked === 'string' ? { 'main.catalog.yaml': marked } : marked;
  const files = Object.entries(texts).map(([name, text]) => ({ name, text: text.replace(/«[a-z-]+\||»/g, '') }));
  const { catalog, analysis } = analyse(Object.fromEntries(files.map(({ name, text }) => [name, text])), tables);
  const { objects, diagnostics } = analysis;
  const found = files.map(({ name, text }) => [
    name,
    mark(
      text,
      diagnostics.filter(({ file }) => file === name),
    ),
  ]);
  assert.deepEqual(Object.fromEntries(found), texts);
  const all = [...objects.values()].flat();
  return { catalog, diagnostics, all, object: (name) => all.find(({ metadata }) => metadata.name === name) };
}

function mark(text, diagnostics) {
  const marks = diagnostics.flatMap(({ code, start, end }) => [
    { at: start, text: `«${code}|` },
    { at: end, text: '»' },
  ]);
  return marks
    .sort((a, b) => a.at - b.at)
    .reduceRight((result, { at, text }) => result.slice(0, at) + text + result.slice(at), text);
}

/** Analyses texts by file name, with no marks in them. */
export function analyse(texts, tables = { shop: SHOP }) {
  const catalog = parseCatalog(Object.entries(texts).map(([name, text]) => ({ name, text })));
  const metadata = new Map(
    Object.entries(tables).map(([name, objects]) => [
      name,
      { kind: 'postgres', ...(Array.isArray(objects) ? { objects } : objects) },
    ]),
  );
  return { catalog, analysis: analyseCatalog(catalog, metadata) };
}
