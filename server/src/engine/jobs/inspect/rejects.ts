import { targetName } from '../../../catalog/metadata/names';
import type { CatalogObject } from '../../../catalog/model/model';
import { selectorReplications, selectReplicatedTables } from '../../../catalog/replications/select-replicated';
import { cutText } from '../../../common/cut-text';
import { WITHHELD } from '../../../db/common/withheld';
import type { JobRequests, RejectsReport, StoredReject } from '../../../protocol/jobs';
import { enabledAmong } from '../../profiling/enabled-fields';
import type { JobContext } from '../../runtime/context';
import { findRun } from '../../runtime/history';
import { Project } from '../../runtime/project';
import { noSuchObject, objectsNamed, sourcesNamed } from '../../runtime/selection';
import { withExistingState } from '../../state/existing-state';
import { heldAtMost, type HeldFields } from '../../state/held-fields';
import { readRejects, type ListedReject } from '../../state/rejects';

const DEFAULT_LIMIT = 100;

export async function rejects(request: JobRequests['rejects'], context: JobContext): Promise<RejectsReport> {
  const { object, runId, offset = 0, limit = DEFAULT_LIMIT, characters } = request;
  const project = await Project.open(context);
  const objects = object === undefined ? undefined : namesOf(project, object);
  const present = presenter(project);
  const kept: StoredReject[] = [];
  const take = async (stored: ListedReject[]): Promise<void> => {
    const part = stored.map(present).map((it) => (characters ? { ...it, raw: cutText(it.raw, characters) } : it));
    if (context.sink?.rejects) await context.sink.rejects(part);
    else kept.push(...part);
  };
  // One character over, to tell whether there are more.
  const query = { objects, runId, offset, limit, characters: characters && characters + 1 };
  const total = await withExistingState(project.target(), context.signal, (session) =>
    readRejects(session, query, take),
  );
  // A misspelt id would otherwise pass for a run that rejected nothing.
  if (runId !== undefined && !total) await findRun(project, context.signal, runId);
  return { rejects: kept, total: total ?? 0, ...project.place };
}

/** Withholds what could show a field that was disabled after the row was stored. */
function presenter(project: Project): (stored: ListedReject) => StoredReject {
  const objects = new Map([...project.analysis.objects.values()].flat().map((object) => [object.name, object]));
  // Finding them can take an analysis of the catalog.
  const disabled = new Map<string, string[]>();
  return ({ held, ...reject }) => {
    const object = objects.get(reject.object);
    if (!object) return reject;
    const key = JSON.stringify([object.name, held]);
    const hidden = disabled.get(key) ?? disabledNow(project, object, held ?? heldAtMost(object));
    disabled.set(key, hidden);
    return hidden.length > 0 ? withheld(reject, hidden) : reject;
  };
}

function disabledNow(project: Project, object: CatalogObject, held: HeldFields): string[] {
  const enabled = enabledAmong(project, object, held);
  return held.fields.filter((name) => !enabled.has(name));
}

/** A reason can quote its field's value, or any value if it is about no one field. A position can be the key. */
function withheld(reject: StoredReject, hidden: string[]): StoredReject {
  const { kind, position, field, reason } = reject;
  const key = /^\((.*?)\) = \(/s.exec(position)?.[1];
  const showsKey =
    key !== undefined &&
    hidden.flatMap((name) => [name, targetName(name)]).some((name) => `, ${key}, `.includes(`, ${name}, `));
  const showsValue = field === null ? kind === 'ugly' : hidden.includes(field);
  return { ...reject, position: showsKey ? WITHHELD : position, reason: showsValue ? WITHHELD : reason, raw: WITHHELD };
}

function namesOf(project: Project, selector: string): string[] {
  const { analysis, catalog } = project;
  const objects = objectsNamed(analysis, selector);
  const replicated = objects.length === 0 && selectorReplications(analysis, selector).length > 0;
  if (!replicated) sourcesNamed(catalog, [selector]);
  const names = (replicated ? selectReplicatedTables(analysis, [selector]) : objects).map(({ name }) => name);
  if (names.length === 0) throw noSuchObject(selector, analysis);
  return names;
}
