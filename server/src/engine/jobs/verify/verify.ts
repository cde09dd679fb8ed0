import type { JobRequests } from '../../../protocol/jobs';
import type { Level } from '../../../protocol/levels';
import type { ObjectReport, RunReport } from '../../../protocol/runs';
import type { LoadPlan } from '../../read/plan';
import { planWork } from '../../read/plan-work';
import { RejectedRows } from '../../read/rejected-rows';
import { findWork } from '../../read/work';
import type { JobContext } from '../../runtime/context';
import { Project } from '../../runtime/project';
import { objectReport } from '../../runtime/reports';
import { retrying } from '../../runtime/retry';
import { withRun, type Run } from '../../runtime/run';
import { objectUnit, performUnits } from '../../runtime/units';
import { levelsInForce } from '../../state/levels';
import { refuseSourceTable } from '../../write/ownership';
import { verifyObject } from './verify-object';

export async function verify(request: JobRequests['verify'], context: JobContext): Promise<RunReport> {
  const project = await Project.open(context);
  return withRun({ kind: 'verify', project, context, looksOnly: true }, async (run) => {
    const plans = planWork(run, request, await findWork(run, request));
    const objects = plans.map((plan) => plan.object);
    const levels = (await run.targetHasState())
      ? await run.begin((session) => levelsInForce(session, objects))
      : undefined;
    const units = plans.map((plan) => {
      const { name, level } = plan.object;
      return objectUnit(name, plan.snapshot.endpoint, () =>
        verifyOne(run, plan, levels?.get(name) ?? level, request.settled === true),
      );
    });
    // One at a time, so that the target needs room for only one object's copy.
    await performUnits(run, units);
    return run.report;
  });
}

async function verifyOne(run: Run, plan: LoadPlan, level: Level, settled: boolean): Promise<ObjectReport> {
  const { context, project, connections } = run;
  const { name } = plan.object;
  if (level !== 'managed')
    return { ...objectReport(name, 'skipped'), warnings: [`It is ${level}, so the target has no copy to compare.`] };
  const rejects = RejectedRows.of(run.report.runId, plan);
  const attempt = (): Promise<ObjectReport> => {
    rejects.reset();
    return connections.between(plan.snapshot.endpoint, project.target(), async (source, target) => {
      await refuseSourceTable(plan, target);
      return verifyObject({ plan, source, target, rejects, settled, progress: run.progressOf(plan.object) });
    });
  };
  try {
    return await retrying({ context, name }, attempt);
  } catch (error) {
    return { ...run.failure(name, error), rejected: rejects.count };
  } finally {
    rejects.discard();
  }
}
