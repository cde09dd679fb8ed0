import type { CatalogObject } from '../../catalog/model';
import type { LoadRequest } from '../../protocol/jobs';
import type { JobContext } from '../context';
import type { Project } from '../project';
import type { Run } from '../run';
import type { Work } from '../work';
import { assignDescendants } from './inheritance';
import { Parameters } from './parameters';
import { planLoad, type LoadPlan } from './plan';

interface Planning {
  request: LoadRequest;
  context: JobContext;
  project: Project;
  run: Run;
}

/**
 * Plans each object of the work and starts the run's report. An object that cannot be planned, or that `vet` throws
 * for, is reported as failed.
 */
export function planWork(job: Planning, work: Work, vet?: (object: CatalogObject) => void): LoadPlan[] {
  const { request, context, project, run } = job;
  const parameters = new Parameters(project, request.parameters, context.runTime ?? run.report.startedAt);
  // What was refused may be just what uses it.
  const unused = work.refused.length > 0 ? [] : parameters.unusedBy(work.objects.map(({ object }) => object));
  for (const name of unused) {
    context.emit({ type: 'notice', message: `No filter of these objects uses the parameter "${name}".` });
  }
  const descendants = new Map([...work.analysis.objects.values()].flatMap((all) => [...assignDescendants(all)]));
  const refused = [...work.refused];
  const plans = work.objects.flatMap(({ object, survey }) => {
    try {
      vet?.(object);
      return planLoad(object, survey, descendants.get(object) ?? [], parameters, request);
    } catch (error) {
      refused.push(run.failure(object.name, error));
      return [];
    }
  });
  run.announce([...refused.map((report) => report.name), ...plans.map((plan) => plan.object.name)]);
  for (const report of refused) run.add(report);
  return plans;
}
