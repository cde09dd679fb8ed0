import type { Session } from '../../db/session';
import type { JobRequests, ObjectReport, RunReport } from '../../protocol/jobs';
import type { Level } from '../../protocol/levels';
import { Connections } from '../connections';
import type { JobContext } from '../context';
import { levelsInForce } from '../levels/in-force';
import { refuseSourceTable } from '../load/ownership';
import type { LoadPlan } from '../load/plan';
import { planWork } from '../load/plan-work';
import { RejectedRows } from '../load/rejected-rows';
import { progressOf } from '../progress';
import { Project } from '../project';
import { retrying } from '../retry/retrying';
import { objectReport, Run } from '../run';
import { withExistingState } from '../state/existing-state';
import { recordRunStart } from '../state/runs';
import { findWork } from '../work';
import { verifyObject } from './verify-object';

interface Verification {
  request: JobRequests['verify'];
  context: JobContext;
  project: Project;
  connections: Connections;
  run: Run;
}

export async function verify(request: JobRequests['verify'], context: JobContext): Promise<RunReport> {
  const project = await Project.open(context);
  const run = new Run('verify', project, context);
  const connections = new Connections(context.signal, 'in-memory', context);
  const job = { request, context, project, connections, run };
  try {
    const work = await findWork(project, request, connections, run);
    const plans = planWork(job, work);
    // The recorder has no signal, since it must outlive an abort in order to record it.
    const withRecorder = async (recorder: Session): Promise<RunReport> => {
      await recordRunStart(recorder, run.report);
      const objects = plans.map((plan) => plan.object);
      await verifyAll(job, plans, await levelsInForce(recorder, objects));
      await run.recordEnd(recorder);
      return run.report;
    };
    const target = project.target();
    // Only the beginning can throw, so no object is verified twice.
    const recorded = await retrying({ context, name: target.name, firstContact: true }, () =>
      withExistingState(target, undefined, withRecorder),
    );
    return recorded ?? { ...(await verifyAll(job, plans)), recorded: false };
  } finally {
    await connections.close();
  }
}

/** One at a time, so that the target needs room for only one object's copy. */
async function verifyAll(job: Verification, plans: LoadPlan[], levels?: Map<string, Level>): Promise<RunReport> {
  const { context, run } = job;
  for (const plan of plans) {
    const { name } = plan.object;
    const level = levels?.get(name) ?? plan.object.level;
    const warnings = [`It is ${level}, so the target has no copy to compare.`];
    if (level !== 'managed') run.add({ ...objectReport(name, 'skipped'), warnings });
    else run.add(context.signal.aborted ? objectReport(name, 'aborted') : await verifyOne(job, plan));
  }
  return run.finish();
}

async function verifyOne({ context, project, connections, run }: Verification, plan: LoadPlan): Promise<ObjectReport> {
  const { name } = plan.object;
  const progress = progressOf(context, plan.object);
  const rejects = RejectedRows.of(run.report.runId, plan);
  const attempt = (): Promise<ObjectReport> => {
    rejects.reset();
    return connections.sources.use(plan.survey.endpoint, (source) =>
      connections.targets.use(project.target(), async (target) => {
        await refuseSourceTable(plan, target);
        return verifyObject({ plan, source, target, rejects, progress });
      }),
    );
  };
  try {
    return await retrying({ context, name }, attempt);
  } catch (error) {
    return { ...run.failure(name, error), rejected: rejects.count };
  } finally {
    rejects.discard();
  }
}
