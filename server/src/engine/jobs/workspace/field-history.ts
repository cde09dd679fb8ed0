/**
 * A sandbox table remembers the fields that its objects have had. So a filter that has lost its field is noticed also
 * where the metadata file cannot show it: after it was deleted, or for a filter that is given with the run.
 */
import type { CatalogObject } from '../../../catalog/model/model';
import type { PopulationSettings } from '../../../catalog/model/workspace';
import { lostGlobalFilter } from '../../../catalog/workspaces/lost-filters';
import { asRead, tell } from '../../../catalog/workspaces/workspace-tables';
import { Failure } from '../../../protocol/failure';
import type { Script } from '../../target/script';
import type { Feed } from './plan-feeds';
import type { SandboxName } from './structure/design';
import { readNote, writeNote } from './structure/ownership';

/** By object: the fields of its first population, and then those that each later one found new. */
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
  objects: CatalogObject[],
): Promise<void> {
  const extended = objects.map((object) => [object.name, withNewFields(history, object)] as const);
  if (extended.every(([name, arrivals]) => arrivals.length === history.get(name)?.length)) return;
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
  const problems = settings.globalFilter.flatMap((text) => lostGlobalFilter(text, table, lost) ?? []);
  if (problems.length > 0) throw new Failure(problems.map(tell).join('\n'));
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
