import { sourceObjectsIn } from '../../catalog/diagnostics/diagnostic';
import type { CatalogObject } from '../../catalog/model/model';
import { withHistory } from '../../catalog/sources/gone-fields';
import { Failure, UsageFailure } from '../../protocol/failure';
import type { LoadRequest } from '../../protocol/jobs';
import type { Connections } from '../runtime/connections';
import type { Project } from '../runtime/project';
import type { Run } from '../runtime/run';
import { oneObject, sourcesNamed } from '../runtime/selection';
import { Parameters } from './parameters';
import { assignDescendants, planLoad, type LoadPlan } from './plan';
import { snapshotSchema } from './schema-snapshot';
import type { Work } from './work';

/**
 * Plans each object of the work and starts the run's report. An object that cannot be planned, or that `vet` throws
 * for, is reported as failed.
 */
export function planWork(
  run: Run,
  request: LoadRequest,
  work: Work,
  vet?: (object: CatalogObject) => void,
): LoadPlan[] {
  const parameters = new Parameters(run.project, request.parameters, run.time);
  // What was refused may be just what uses it.
  const unused = work.refused.length > 0 ? [] : parameters.unusedBy(work.objects.map(({ object }) => object));
  for (const name of unused) run.notify(`No filter of these objects uses the parameter "${name}".`);
  const { plans, refused } = planObjects(run, request, work, vet);
  run.announce([...refused.map((report) => report.name), ...plans.map((plan) => plan.object.name)]);
  for (const report of refused) run.add(report);
  return plans;
}

/** As `planWork`, but it leaves the run's report alone. */
export function planObjects(
  run: Run,
  request: LoadRequest,
  work: Work,
  vet?: (object: CatalogObject) => void,
): { plans: LoadPlan[]; refused: Work['refused'] } {
  const parameters = new Parameters(run.project, request.parameters, run.time);
  const descendants = new Map([...work.analysis.objects.values()].flatMap((all) => [...assignDescendants(all)]));
  const refused = [...work.refused];
  const plans = work.objects.flatMap(({ object, snapshot }) => {
    try {
      vet?.(object);
      const plan = planLoad(object, snapshot, descendants.get(object) ?? [], parameters, request);
      return { ...plan, peers: work.analysis.objects.get(object.source.name) };
    } catch (error) {
      refused.push(run.failure(object.name, error));
      return [];
    }
  });
  return { plans, refused };
}

/** Plans a read of one object as its source is now, outside any run. */
export async function planSourceRead(project: Project, selector: string, connections: Connections): Promise<LoadPlan> {
  const [source, ...others] = sourcesNamed(project.catalog, [selector]);
  if (!source || others.length > 0) throw new UsageFailure(`"${selector}" matches several sources. Name one.`);
  const snapshot = await snapshotSchema(project, source, connections, [selector]);
  const live = withHistory(project.saved.metadata.get(source.name), snapshot.metadata);
  const analysis = project.analyseWith(new Map([[source.name, live]]));
  const object = oneObject(analysis, selector);
  if (!object.enabled) throw new Failure(`${object.name} is disabled, so it is never read. Enable it first.`);
  // An error may be an exclusion that no longer holds.
  const errors = analysis.diagnostics.filter(
    (it) => it.severity === 'error' && sourceObjectsIn(it.scope).includes(object.name),
  );
  if (errors.length > 0) throw new Failure(project.describe(errors));
  const descendants = assignDescendants(analysis.objects.get(source.name) ?? []).get(object) ?? [];
  const parameters = new Parameters(project, undefined, new Date().toISOString());
  const plan = planLoad(object, snapshot, descendants, parameters, { selectors: [] });
  return { ...plan, peers: analysis.objects.get(source.name) };
}
