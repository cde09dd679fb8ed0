import { sourceObjectsIn } from '../catalog/diagnostic';
import { Failure, UsageFailure } from '../protocol/failure';
import type { Connections } from './connections';
import { assignDescendants } from './load/inheritance';
import { Parameters } from './load/parameters';
import { planLoad, type LoadPlan } from './load/plan';
import type { Project } from './project';
import { oneObject, sourcesNamed } from './selection';
import { surveySource } from './survey';

/** Plans a read of one object as its source is now, outside any run. */
export async function planSourceRead(project: Project, selector: string, connections: Connections): Promise<LoadPlan> {
  const [source, ...others] = sourcesNamed(project.catalog, [selector]);
  if (!source || others.length > 0) throw new UsageFailure(`"${selector}" matches several sources. Name one.`);
  const survey = await surveySource(project, source, connections, [selector]);
  const analysis = project.analyseWith(new Map([[source.name, survey.metadata]]));
  const object = oneObject(analysis, selector);
  if (!object.enabled) throw new Failure(`${object.name} is disabled, so it is never read. Enable it first.`);
  // An error may be an exclusion that no longer holds.
  const errors = analysis.diagnostics.filter(
    (it) => it.severity === 'error' && sourceObjectsIn(it.scope).includes(object.name),
  );
  if (errors.length > 0) throw new Failure(project.describe(errors));
  const descendants = assignDescendants(analysis.objects.get(source.name) ?? []).get(object) ?? [];
  const parameters = new Parameters(project, undefined, new Date().toISOString());
  return planLoad(object, survey, descendants, parameters, { selectors: [] });
}
