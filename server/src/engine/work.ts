import { isExactSelector, type Analysis } from '../catalog';
import { sourceObjectsIn, type Diagnostic } from '../catalog/diagnostic';
import { withHistory } from '../catalog/gone-fields';
import type { SourceMetadata } from '../catalog/metadata';
import type { CatalogObject } from '../catalog/model';
import { Failure } from '../protocol/failure';
import type { LoadRequest, ObjectReport } from '../protocol/jobs';
import type { Connections } from './connections';
import type { Project } from './project';
import { objectReport, type Run } from './run';
import { noSuchObject, objectsNamed, sourcesNamed } from './selection';
import { surveySource, type Survey } from './survey';

/** What a run is asked to work on, checked against the sources as they are now. */
export interface Work {
  /** Enabled, selected, and free of catalog errors. */
  objects: { object: CatalogObject; survey: Survey }[];
  /** What was asked for but cannot be worked on, each with the reason. */
  refused: ObjectReport[];
  surveys: Map<string, Survey>;
  analysis: Analysis;
}

export async function findWork(
  project: Project,
  { selectors, group, except }: Pick<LoadRequest, 'selectors' | 'group' | 'except'>,
  connections: Connections,
  run: Run,
): Promise<Work> {
  const { surveys, refused } = await surveyAll(project, selectors, connections, run);
  const analysis = project.analyseWith(
    new Map([...surveys].map(([name, survey]) => [name, liveMetadata(project, name, survey)])),
  );
  const errors = analysis.diagnostics.filter((diagnostic) => diagnostic.severity === 'error');
  const errorsOf = errorsByObject(errors);
  const work: Work = { objects: [], refused, surveys, analysis };

  const named = new Set<CatalogObject>();
  const wholeSources = new Set(selectors.length === 0 ? surveys.keys() : []);
  const selected = new Set([...wholeSources].flatMap((name) => analysis.objects.get(name) ?? []));
  for (const selector of selectors) {
    const reached = sourcesNamed(project.catalog, [selector]).filter(({ name }) => surveys.has(name));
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
    const survey = surveys.get(object.source.name);
    if (!survey || (group !== undefined && object.loadGroup !== group)) continue;
    const blocking = errorsOf.get(object.name);
    // What the catalog's checks find in a file that cannot be read is only a consequence of that.
    const live = object.enabled ? survey.live.get(object.metadata) : undefined;
    if (live?.unreadable)
      refused.push({ ...objectReport(object.name, 'failed', live.unreadable), choices: live.choices });
    else if (blocking) refused.push(objectReport(object.name, 'failed', project.describe(blocking)));
    else if (object.enabled) work.objects.push({ object, survey });
    else if (named.has(object)) refused.push(disabled(object));
  }
  // An entry that matches no object is something that was asked for and will not be done.
  for (const source of group === undefined ? wholeSources : []) {
    const unmatched = errors.filter(({ scope }) => scope.source === source && scope.objects?.length === 0);
    if (unmatched.length > 0) refused.push(objectReport(source, 'failed', project.describe(unmatched)));
  }
  if (work.objects.length + refused.length === 0) throw nothingSelected(group);
  const left = new Set(except);
  return { ...work, objects: work.objects.filter(({ object }) => !left.has(object.name)) };
}

/** Changes that an extraction has accepted still explain the lines that they broke. */
function liveMetadata(project: Project, source: string, survey: Survey): SourceMetadata {
  const saved = project.saved.metadata.get(source);
  const live = withHistory(saved, survey.metadata);
  return { ...live, drift: [...(live.drift ?? []), ...(saved?.drift ?? [])] };
}

async function surveyAll(
  project: Project,
  selectors: string[],
  connections: Connections,
  run: Run,
): Promise<Pick<Work, 'surveys' | 'refused'>> {
  const surveys = new Map<string, Survey>();
  const refused: ObjectReport[] = [];
  for (const source of sourcesNamed(project.catalog, selectors)) {
    try {
      const damaged = project.saved.problems.find((problem) => problem.source === source.name);
      if (damaged) throw new Failure(damaged.message);
      surveys.set(source.name, await surveySource(project, source, connections, selectors));
    } catch (error) {
      refused.push(run.failure(source.name, error));
    }
  }
  return { surveys, refused };
}

function errorsByObject(errors: Diagnostic[]): Map<string, Diagnostic[]> {
  const byObject = new Map<string, Diagnostic[]>();
  for (const error of errors) {
    for (const name of sourceObjectsIn(error.scope)) byObject.set(name, [...(byObject.get(name) ?? []), error]);
  }
  return byObject;
}

function disabled(object: CatalogObject): ObjectReport {
  const warning = 'It is disabled, so it was not read. Give it an entry under "objects" that is enabled.';
  return { ...objectReport(object.name, 'skipped'), warnings: [warning] };
}

function removed({ name, source }: CatalogObject): ObjectReport {
  const error = `It is no longer in the source. Its table in the target is kept. "tidemark extract ${source.name}" shows what changed.`;
  return objectReport(name, 'failed', error);
}

function nothingSelected(group: string | undefined): Failure {
  return new Failure(
    group === undefined
      ? 'No selected object is enabled. List the ones you want under the source\'s "objects", or all with "*".'
      : `No selected object is enabled and has "loadGroup: ${group}". Check the group's name.`,
  );
}
