import { analyseCatalog } from '../../server/src/catalog/analyse-catalog';
import { parseCatalog } from '../../server/src/catalog/parse-catalog';
import { SHOP } from './marked-catalog';

export const MAIN = 'main.catalog.yaml';

/** Reads one file's text, or texts by file name, in which `‸` is the cursor. `«` and `»` are dropped. */
export function marked(given, tables = SHOP) {
  const texts = Object.entries<string>(typeof given === 'string' ? { [MAIN]: given } : given);
  const bare = texts.map(([name, text]) => ({ name, text: text.replace(/[«»]/g, '') }));
  const at = bare.find(({ text }) => text.includes('‸'));
  const files = bare.map(({ name, text }) => ({ name, text: text.replace('‸', '') }));
  const catalog = parseCatalog(files);
  const metadata = new Map([['shop', { kind: 'postgres' as const, objects: tables }]]);
  return {
    files,
    catalog,
    metadata,
    objects: analyseCatalog(catalog, metadata).objects,
    cursor: { file: at?.name ?? MAIN, offset: at?.text.indexOf('‸') ?? 0 },
  };
}

/** The texts by file name, after edits that each name their file. */
export function edited(files, edits) {
  const apply = (text, edit) => text.slice(0, edit.start) + edit.text + text.slice(edit.end);
  const inFile = (name) => edits.filter(({ file }) => file === name).sort((a, b) => a.start - b.start);
  return Object.fromEntries(files.map(({ name, text }) => [name, inFile(name).reduceRight(apply, text)]));
}

/** The texts by file name, with each place between `«` and `»`. */
export function bracketed(files, places) {
  const mark = (file, at, text) => ({ file, start: at, end: at, text });
  return edited(
    files,
    places.flatMap(({ file, start, end }) => [mark(file, start, '«'), mark(file, end, '»')]),
  );
}
