import { z } from 'zod';
import { CODES } from '../server/src/catalog/diagnostics/codes';
import { catalogSchema } from '../server/src/catalog/schema/schema';
import { ticked } from '../server/src/catalog/diagnostics/wording';
import { FIXERS } from '../server/src/language/fixes/fixers';
import { OPTION_KEYS } from './generate-json-schema';

const NOTICE = '<!-- Written by `npm run generate`. Change the source, not this file. -->';

export function keysReference(): string {
  const sections = new Map<z.core.$ZodShape, string[]>();
  collect(catalogSchema, '', sections);
  const tables = [...sections].map(([keys, paths]) => {
    const heading = paths.map((path) => (path ? ticked(path) : 'Top level')).join(' and ');
    const rows = Object.entries(keys).map(([name, schema]) => keyRow(name, schema));
    return `## ${heading}\n\n${table(['Key', 'Default', 'Meaning'], rows)}`;
  });
  return page(
    'Keys',
    'Every key of a [catalog](../catalog.md) file. `*` stands for a name of your own, and `[]` for an item of a list.',
    ...tables,
  );
}

export function diagnosticsReference(): string {
  const fixes = new Map(Object.entries(FIXERS).map(([code, { offers }]) => [code, offers]));
  const rows = Object.entries(CODES).map(([code, { severity, explanation }]) => [
    ticked(code),
    severity,
    explanation,
    fixes.get(code) ?? '',
  ]);
  return page(
    'Diagnostics',
    'The editor and `tidemark check` give the same ones. An error stops only the objects that it concerns, unless a file\ncannot be read at all.',
    table(['Code', 'Severity', 'Meaning', 'Quick fixes'], rows),
  );
}

/** Finds each set of keys, with the paths at which it is taken. What lies below it is listed under the first alone. */
function collect(schema: z.core.$ZodType, path: string, sections: Map<z.core.$ZodShape, string[]>): void {
  if (schema instanceof z.ZodOptional) collect(schema.unwrap(), path, sections);
  if (schema instanceof z.ZodUnion) schema.options.forEach((option) => collect(option, path, sections));
  if (schema instanceof z.ZodArray) collect(schema.element, `${path}[]`, sections);
  if (schema instanceof z.ZodRecord) {
    if (z.globalRegistry.get(schema.keyType)?.names === 'option') sections.set(OPTION_KEYS, [path]);
    else collect(schema.valueType, `${path}.*`, sections);
  }
  if (!(schema instanceof z.ZodObject)) return;
  const keys: z.core.$ZodShape = schema.shape;
  const known = [...sections].find(([other]) => Object.keys(other).join() === Object.keys(keys).join());
  if (known) return void known[1].push(path);
  sections.set(keys, [path]);
  for (const [name, inner] of Object.entries(keys))
    collect(inner, path ? (path.includes('.*.') ? name : `${path}.${name}`) : name, sections);
}

function keyRow(name: string, schema: z.core.$ZodType): string[] {
  const meta = z.globalRegistry.get(schema instanceof z.ZodOptional ? schema.unwrap() : schema) ?? {};
  const choices = Object.entries(meta.choiceDescriptions ?? {}).map(([word, meaning]) => `${ticked(word)}: ${meaning}`);
  const fallback = meta.default === undefined ? '' : ticked(String(meta.default));
  return [ticked(name), fallback, [meta.description, ...choices].join('<br>')];
}

function table(head: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [line(head), `|${'---|'.repeat(head.length)}`, ...rows.map(line)].join('\n');
}

function page(title: string, ...blocks: string[]): string {
  return `${[`# ${title}`, NOTICE, ...blocks].join('\n\n')}\n`;
}
