import { sourceObjectsIn, type Diagnostic } from '../../catalog/diagnostics/diagnostic';
import type { SourceMetadata } from '../../catalog/metadata/metadata';
import type { Analysis, CatalogObject } from '../../catalog/model/model';
import { withHistory } from '../../catalog/sources/gone-fields';
import { isExactSelector, nameSelector } from '../../catalog/sources/selectors';
import { Failure } from '../../protocol/failure';
import type { LoadRequest } from '../../protocol/jobs';
import type { ObjectReport } from '../../protocol/runs';
import type { Project } from '../runtime/project';
import { failedReport, objectReport } from '../runtime/reports';
import type { Run } from '../runtime/run';
import { noSuchObject, objectsNamed, sourcesNamed } from '../runtime/selection';
import { Parameters } from './parameters';
import { snapshotSchema, type LastCursor, type SchemaSnapshot, type SnapshotOptions } from './schema-snapshot';

/** What a run is asked to work on, checked against the sources as they are now. */
export interface Work {
  /** Enabled, selected, and free of catalog errors. */
  objects: { object: CatalogObject; snapshot: SchemaSnapshot }[];
  /** What was asked for but cannot be worked on, each with the reason. */
  refused: ObjectReport[];
  snapshots: Map<string, SchemaSnapshot>;
  analysis: Analysis;
}

export async function findWork(
  run: Run,
  { selectors, group, except, parameters }: Pick<LoadRequest, 'selectors' | 'group' | 'except' | 'parameters'>,
  lastCursor?: LastCursor,
): Promise<Work> {
  const { project } = run;
  const { snapshots, refused } = await snapshotAll(run, selectors, {
    parameters: new Parameters(project, parameters, run.time),
    lastCursor,
  });
  const analysis = project.analyseWith(
    new Map([...snapshots].map(([name, snapshot]) => [name, liveMetadata(project, name, snapshot)])),
  );
  const errors = analysis.diagnostics.filter((diagnostic) => diagnostic.severity === 'error');
  const errorsOf = errorsByObject(errors);
  const work: Work = { objects: [], refused, snapshots, analysis };

  const named = new Set<CatalogObject>();
  const wholeSources = new Set(selectors.length === 0 ? snapshots.keys() : []);
  const selected = new Set([...wholeSources].flatMap((name) => analysis.objects.get(name) ?? []));
  for (const selector of selectors) {
    const reached = sourcesNamed(project.catalog, [selector]).filter(({ name }) => snapshots.has(name));
    const matches = objectsNamed(analysis, selector);
    if (matches.length === 0 && reached.length > 0) {
      const [former] = isExactSelector(selector) ? objectsNamed(project.analysis, selector) : [];
      if (!former) throw noSuchObject(selector, analysis);
      refused.push(removed(former));
    }
    for (const object of matches) selected.add(object);
    if (isExactSelector(selector)) matches.forEach((object) => named.add(object));
    else if (reached.every(({ name }) => analysis.objects.get(name)?.every((object) => selected.has(object)))) {
      reached.forEach(({ name }) => wholeSources.add(name));
    }
  }

  for (const object of selected) {
    const snapshot = snapshots.get(object.source.name);
    if (!snapshot || (group !== undefined && object.loadGroup !== group)) continue;
    const blocking = errorsOf.get(object.name);
    // What the catalog's checks find in a file that cannot be read is only a consequence of that.
    const live = object.enabled ? snapshot.live.get(object.metadata) : undefined;
    if (live?.unreadable)
      refused.push(failedReport(object.name, new Failure(live.unreadable, { detail: live.failure })));
    else if (blocking) refused.push(blocked(project, object, blocking));
    else if (object.enabled) work.objects.push({ object, snapshot });
    else if (named.has(object)) refused.push(disabled(object));
  }
  // An entry that matches no object is something that was asked for and will not be done.
  for (const source of group === undefined ? wholeSources : []) {
    const unmatched = errors.filter(({ scope }) => scope.source === source && scope.objects?.length === 0);
    if (unmatched.length > 0) refused.push(objectReport(source, 'failed', project.describe(unmatched)));
  }
  if (work.objects.length + refused.length === 0) throw nothingSelected(group);
  const done = new Set([...work.objects.map(({ object }) => object), ...refused].map(({ name }) => name));
  for (const report of refused) noteAffected(report, project.analysis, { selectors, group }, done);
  const left = new Set(except);
  return { ...work, objects: work.objects.filter(({ object }) => !left.has(object.name)) };
}

/** A source that fails as a whole stands for the selected objects that get no report of their own. */
function noteAffected(
  report: ObjectReport,
  saved: Analysis,
  { selectors, group }: LoadRequest,
  done: Set<string>,
): void {
  const isSelected = selectors.map(nameSelector);
  const affects = (saved.objects.get(report.name) ?? [])
    .filter(({ name, enabled, loadGroup }) => enabled && !done.has(name) && (group ?? loadGroup) === loadGroup)
    .map(({ name }) => name)
    .filter((name) => selectors.length === 0 || isSelected.some((takes) => takes(name)));
  if (affects.length > 0) report.affects = affects;
}

/** Changes that an extraction has accepted still explain the lines that they broke. */
function liveMetadata(project: Project, source: string, snapshot: SchemaSnapshot): SourceMetadata {
  const saved = project.saved.metadata.get(source);
  const live = withHistory(saved, snapshot.metadata);
  return { ...live, drift: [...(live.drift ?? []), ...(saved?.drift ?? [])] };
}

async function snapshotAll(
  run: Run,
  selectors: string[],
  options: SnapshotOptions,
): Promise<Pick<Work, 'snapshots' | 'refused'>> {
  const { project, connections } = run;
  const snapshots = new Map<string, SchemaSnapshot>();
  const refused: ObjectReport[] = [];
  for (const source of sourcesNamed(project.catalog, selectors)) {
    try {
      const damaged = project.saved.problems.find((problem) => problem.source === source.name);
      if (damaged) throw new Failure(damaged.message);
      snapshots.set(source.name, await snapshotSchema(project, source, connections, selectors, options));
    } catch (error) {
      refused.push(run.failure(source.name, error));
    }
  }
  return { snapshots, refused };
}

function errorsByObject(errors: Diagnostic[]): Map<string, Diagnostic[]> {
  const byObject = new Map<string, Diagnostic[]>();
  for (const error of errors) {
    for (const name of sourceObjectsIn(error.scope)) byObject.set(name, [...(byObject.get(name) ?? []), error]);
  }
  return byObject;
}

/** Errors that only the live structure shows get their marks and fixes in the editor from an extraction. */
function blocked(project: Project, { name, source }: CatalogObject, errors: Diagnostic[]): ObjectReport {
  const isKnown = ({ message }: Diagnostic): boolean =>
    project.analysis.diagnostics.some((it) => it.message === message);
  const isRenamed = ({ facts }: Diagnostic): boolean =>
    !!facts && 'renamedTo' in facts && facts.renamedTo !== undefined;
  const isNews = errors.some((error) => isRenamed(error) && !isKnown(error));
  const detail = isNews ? ({ code: 'extract-needed', source: source.name } as const) : undefined;
  return failedReport(name, new Failure(project.describe(errors), { detail }));
}

function disabled(object: CatalogObject): ObjectReport {
  const warning = 'It is disabled, so it was not read. Give it an entry under "objects" that is enabled.';
  return { ...objectReport(object.name, 'skipped'), warnings: [warning] };
}

function removed({ name, source }: CatalogObject): ObjectReport {
  const message = 'It is no longer in the source. Its table in the target is kept.';
  return failedReport(name, new Failure(message, { detail: { code: 'extract-needed', source: source.name } }));
}

function nothingSelected(group: string | undefined): Failure {
  return new Failure(
    group === undefined
      ? 'No selected object is enabled. List the ones you want under the source\'s "objects", or all with "*".'
      : `No selected object is enabled and has "loadGroup: ${group}". Check the group's name.`,
  );
}
