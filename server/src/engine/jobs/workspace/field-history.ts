/**
 * A sandbox table remembers the fields that its objects have had. So a filter that has lost its field is noticed also
 * where the metadata file cannot show it: after it was deleted, or for a filter that is given with the run.
 */
import { isDeepStrictEqual } from 'node:util';
import { respellings } from '../../../catalog/metadata/names';
import type { FieldPlace } from '../../../catalog/model/masks';
import type { CatalogObject, WorkspaceTable } from '../../../catalog/model/model';
import { sourceColumn } from '../../../catalog/model/target-names';
import type { PopulationSettings } from '../../../catalog/model/workspace';
import { lostGlobalFilter } from '../../../catalog/workspaces/lost-filters';
import { lostMasks } from '../../../catalog/workspaces/workspace-masks';
import { asRead, tell } from '../../../catalog/workspaces/workspace-tables';
import { Failure } from '../../../protocol/failure';
import { qualifiedName } from '../../../sql/quote';
import { remaskedColumns, type TracedMasks } from '../../masks/stored-masks';
import { renameColumns } from '../../target/alter-table';
import { inspectTable } from '../../target/inspect-table';
import type { Script } from '../../target/script';
import type { Feed } from './plan-feeds';
import type { SandboxName } from './structure/design';
import { ownershipOf, readNote, writeNote } from './structure/ownership';

/** By object: the fields of its first population, and then those that each later one found new. Under
 * another key, each of its masked columns with the mask, the secret's fingerprint and where the mask came from. */
export type FieldHistory = Map<string, string[][]>;

const HEADING = 'Fields that Tidemark has seen: ';

export async function readFieldHistory(script: Script, table: SandboxName): Promise<FieldHistory> {
  const note = await readNote(script, table);
  return new Map(note?.startsWith(HEADING) ? (JSON.parse(note.slice(HEADING.length)) as [string, string[][]][]) : []);
}

export async function extendFieldHistory(
  script: Script,
  table: SandboxName,
  history: FieldHistory,
  feeds: Feed[],
): Promise<void> {
  const extended = feeds.flatMap(({ object, plan }): [string, string[][]][] => {
    const traced: TracedMasks = plan.shape.masks ?? {};
    const masks = Object.entries(traced).map(([name, { mask, secret = '', from }]) => [
      name,
      mask,
      secret,
      from ? JSON.stringify(from) : '',
    ]);
    const hasMasks = masks.length > 0 || history.has(masksKey(object));
    return [
      [object.name, withNewFields(history, object)],
      ...(hasMasks ? [[masksKey(object), masks] as [string, string[][]]] : []),
    ];
  });
  if (extended.every(([name, noted]) => isDeepStrictEqual(noted, history.get(name)))) return;
  await writeNote(script, table, HEADING + JSON.stringify([...new Map([...history, ...extended])]));
}

export function refuseLostFilters(feed: Feed, history: FieldHistory, settings: PopulationSettings): void {
  const present = fieldNames(feed.object);
  const arrivals = withNewFields(history, feed.object);
  const lost = arrivals.flatMap((names, at) =>
    names
      .filter((name) => !present.includes(name))
      .map((name) => ({ name, successors: arrivals.slice(at + 1).flat() })),
  );
  const kinds = new Map([[feed.object.source.name, feed.plan.snapshot.metadata.kind]]);
  const table = asRead(feed, settings, { kinds });
  const problems = [
    ...settings.globalFilter.flatMap((text) => lostGlobalFilter(text, table, lost) ?? []),
    ...lostMasks(settings, feed, lost),
  ];
  if (problems.length > 0) throw new Failure(problems.map(tell).join('\n'));
}

export function notedMasks(history: FieldHistory, object: CatalogObject): TracedMasks {
  const noted = (history.get(masksKey(object)) ?? []).map(
    ([name = '', mask = '', secret, from]) =>
      [name, { mask, secret, from: from ? (JSON.parse(from) as FieldPlace) : undefined }] as const,
  );
  return Object.fromEntries(noted);
}

/** The rows that stay would keep real values, or ones that no longer join. */
export async function refuseMixedMasks(
  script: Script,
  table: SandboxName,
  { object, plan }: Feed,
  history: FieldHistory,
): Promise<void> {
  const noted = Object.entries(notedMasks(history, object));
  const respelt = respellings(
    noted.map(([name]) => name),
    fieldNames(object).map(sourceColumn),
  );
  const [column] = remaskedColumns(
    plan.columns.map(({ name }) => name),
    Object.fromEntries(noted.map(([name, mask]) => [respelt.get(name) ?? name, mask])),
    plan.shape.masks,
  );
  if (column === undefined || !(await isOwnTable(script, table)) || !(await script.any(table.table))) return;
  throw new Failure(
    `The mask of "${column}" or its secret has changed, and appending would keep the rows that ${table.table} has. ` +
      'Populate once with "writeMode: overwrite".',
  );
}

/** In a table of Tidemark's own, renames the columns whose fields have changed only in letter case. */
export async function followRespeltFields(script: Script, table: SandboxName, feeds: Feed[]): Promise<void> {
  const found = await inspectTable(script.session, { schema: table.schema, table: table.name });
  const respelt = respellings(found?.columns.map(({ name }) => name) ?? [], [
    ...new Set(feeds.flatMap(({ object }) => fieldNames(object).map(sourceColumn))),
  ]);
  if (respelt.size === 0 || !(await isOwnTable(script, table))) return;
  const history = await readFieldHistory(script, table);
  // Any other column is the user's.
  const seen = new Set(feeds.flatMap(({ object }) => (history.get(object.name) ?? []).flat().map(sourceColumn)));
  await renameColumns(script, table.table, new Map([...respelt].filter(([old]) => seen.has(old))));
}

/** A view that is no longer copied may have left real values. */
export async function emptyWithheldViews(script: Script, schema: string, views: WorkspaceTable[]): Promise<void> {
  for (const { table: name } of views.filter((view) => view.schema === schema)) {
    const table = qualifiedName(schema, name);
    if (await isOwnTable(script, { schema, name, table })) await script.run(`delete from ${table}`);
  }
}

async function isOwnTable(script: Script, table: SandboxName): Promise<boolean> {
  const found = await inspectTable(script.session, { schema: table.schema, table: table.name });
  return found?.isTable === true && (await ownershipOf(script, table)) === 'created';
}

function masksKey({ name }: CatalogObject): string {
  return `masks of ${name}`;
}

function withNewFields(history: FieldHistory, object: CatalogObject): string[][] {
  const earlier = history.get(object.name) ?? [];
  const known = new Set(earlier.flat());
  const fresh = fieldNames(object).filter((name) => !known.has(name));
  return fresh.length > 0 ? [...earlier, fresh] : earlier;
}

function fieldNames({ metadata }: CatalogObject): string[] {
  return metadata.fields.map(({ name }) => name);
}
