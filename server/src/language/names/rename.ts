import { entryName } from '../../catalog/metadata/names';
import type { Catalog } from '../../catalog/model/model';
import { parseCatalog } from '../../catalog/parse-catalog';
import { selectorSources } from '../../catalog/sources/selectors';
import { entryOf, type Entry } from '../../catalog/yaml/tree';
import { groupBy } from '../../common/group-by';
import { Failure } from '../../protocol/failure';
import type { Replacement } from '../knowledge';
import { scalarText } from '../scalar-text';
import type { Cursor, Site } from '../sites';
import { declarationsOf, followsName, isSameName, occurrenceAt, occurrencesOf, type Occurrence } from './occurrences';

export type FileReplacement = Replacement & { file: string };

/** The name at the cursor, if the catalog declares it. */
export function renameTarget(catalog: Catalog, cursor: Cursor): Occurrence | undefined {
  const broken = [...catalog.documents.values()].find(({ problem }) => problem);
  if (broken) throw new Failure(`${broken.name} can't be read, and may use this name. Fix its YAML first.`);
  const at = occurrenceAt(catalog, cursor);
  if (at?.kind === 'replication') {
    throw new Failure(
      "The target knows a replication's merge tables by its name. Deactivate its tables, then change the name by hand.",
    );
  }
  if (at?.kind === 'workspace' || at?.kind === 'batch') {
    throw new Failure(`The target keeps a ${at.kind}'s history by its name. To start afresh, change the name by hand.`);
  }
  return at && declarationOf(catalog, at.kind, at.name) ? at : undefined;
}

/** What followed from the old name is spelt out, so that the same rows go to the same tables afterwards. */
export function rename(catalog: Catalog, target: Occurrence, name: string): FileReplacement[] {
  if (name === target.name) return [];
  refuseName(catalog, target, name);
  const found = occurrencesOf(catalog, target);
  const implied = new Set(found.flatMap(({ role, node }) => (role === 'implied' ? node.text : [])));
  const edits = [
    ...found.filter(({ role }) => role !== 'implied').map((occurrence) => respell(occurrence, name)),
    ...[...implied].flatMap((source) => pin(catalog, source, ['connection'], name)),
    ...(target.kind === 'source' ? pin(catalog, target.name, ['connection', 'schema'], target.name) : []),
  ];
  refuseChangeOfMeaning(catalog, edits, target, name);
  return edits;
}

function declarationOf(catalog: Catalog, kind: Occurrence['kind'], name: string): Site | undefined {
  return declarationsOf(catalog, kind).find(({ entry }) => isSameName(kind, entry.key.text, name));
}

function refuseName(catalog: Catalog, { kind, name: old }: Occurrence, name: string): void {
  const issue = declarationOf(catalog, kind, old)?.holder.shape.record?.key.safeParse(name).error?.issues[0];
  if (issue) throw new Failure(`A ${kind}'s name must be ${issue.message}.`);
  if (!isSameName(kind, old, name) && declarationOf(catalog, kind, name)) {
    throw new Failure(`There is already a ${kind} called "${name}". Choose another name.`);
  }
}

function respell({ role, place, node, rest = '' }: Occurrence, name: string): FileReplacement {
  if (role === 'filter') return { ...place, text: name };
  const lineEnd = node.style === 'block' ? (/\s*$/.exec(node.source)?.[0] ?? '') : '';
  const text = role === 'qualifier' ? entryName({ name }) + rest : name;
  return { file: node.file, start: node.start, end: node.end, text: scalarText(text, node.style) + lineEnd };
}

/** Writes those of a source's keys that it leaves to follow from its name. */
function pin(catalog: Catalog, source: string, keys: ('connection' | 'schema')[], value: string): FileReplacement[] {
  const entry = declarationsOf(catalog, 'source').findLast(({ entry }) => entry.key.text === source)?.entry;
  if (!entry) return [];
  const unsaid = keys.filter((key) => followsName(catalog, source, key));
  const blank = unsaid.flatMap((key) => entryOf(entry.value, key) ?? []);
  const absent = unsaid.filter((key) => !entryOf(entry.value, key)).map((key) => `${key}: ${scalarText(value)}`);
  const text = catalog.documents.get(entry.key.file)?.text ?? '';
  return [
    ...blank.map((it) => fill(it, scalarText(value))),
    ...(absent.length > 0 ? [prepend(entry, absent, text)] : []),
  ];
}

function fill({ key, value }: Entry, text: string): FileReplacement {
  if (value.end > value.start) return { file: key.file, start: value.start, end: value.end, text };
  return { file: key.file, start: key.end, end: key.end + 1, text: `: ${text}` };
}

function prepend(entry: Entry, lines: string[], text: string): FileReplacement {
  const { value } = entry;
  if (value.kind !== 'map') return fill(entry, `{ ${lines.join(', ')} }`);
  if (value.flow) {
    const start = value.start + 1;
    return { file: value.file, start, end: start, text: ` ${lines.join(', ')}${value.entries.length > 0 ? ',' : ' '}` };
  }
  // Right under the source's own line, so that a comment stays with the key that it is above.
  const lineEnd = /\r\n?|\n/g;
  lineEnd.lastIndex = entry.key.end;
  const { index: start = value.start, 0: newline = '\n' } = lineEnd.exec(text) ?? {};
  const indent = ' '.repeat(value.start - text.lastIndexOf(newline.slice(-1), value.start) - 1);
  return { file: value.file, start, end: start, text: lines.map((line) => newline + indent + line).join('') };
}

/** An anchor can make one piece of text serve two purposes, and then no edit of it is safe. */
function refuseChangeOfMeaning(catalog: Catalog, edits: FileReplacement[], target: Occurrence, name: string): void {
  const byFile = groupBy(edits, ({ file }) => file);
  const files = [...catalog.documents.values()].map((it) => ({
    name: it.name,
    text: applied(it.text, byFile.get(it.name)),
  }));
  const after = parseCatalog(files);
  const renamed = (kind: string, old?: string): string | undefined =>
    kind === target.kind && old === target.name ? name : old;
  const readable = [...after.documents.values()].every(({ problem }) => !problem);
  if (readable && meaning(catalog, renamed) === meaning(after, (_kind, same) => same)) return;
  throw new Failure(
    `Renaming "${target.name}" would change other settings too. Write out the aliases that share it, and the globs in batches that select it, first.`,
  );
}

/** What a rename must leave as it is, with each declared name passed through `as`. */
function meaning(catalog: Catalog, as: (kind: string, name?: string) => string | undefined): string {
  const { sources, warehouses, replications, workspaces, batches, target } = catalog;
  const selected = (selector: string): unknown => selectorSources(catalog, selector).map((it) => as('source', it.name));
  return JSON.stringify([
    as('connection', target),
    [...warehouses.values()].map((it) => [as('warehouse', it.name), as('connection', it.connection), it.role]),
    [...replications.values()],
    [...sources.values()].map((it) => [as('source', it.name), as('connection', it.connection), it.schema]),
    [...workspaces.values()].map((it) => [
      it.name,
      as('connection', it.connection),
      as('template', it.template),
      [...it.schemas].map(([schema, chosen]) => [schema, [...chosen].map(([from, all]) => [as('source', from), all])]),
    ]),
    [...batches.values()].map(({ steps }) =>
      steps.map((step) =>
        step.kind === 'load' || step.kind === 'verify' ? step.request.selectors?.map(selected) : [],
      ),
    ),
  ]);
}

function applied(text: string, edits: Replacement[] = []): string {
  let at = 0;
  const pieces = edits
    .toSorted((a, b) => a.start - b.start)
    .map((edit) => {
      const piece = text.slice(at, edit.start) + edit.text;
      at = edit.end;
      return piece;
    });
  return pieces.join('') + text.slice(at);
}
